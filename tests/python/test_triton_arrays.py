"""Rebuilding tl.device_print's tensors, from simulated calls with the formats of Triton 3.9."""

import math

import cuout
import numpy
import pytest
from simulated import Job

pytestmark = pytest.mark.filterwarnings("error::cuout.LossWarning")

TILE = numpy.arange(16, dtype="f4").reshape(4, 4) / 3


@pytest.fixture
def job(tmp_path):
    return Job(tmp_path / "run.cuout")


def device_print(job, name, tensor, conversion="%f", letter="d", *, pid=(0, 0, 0), warps=range(4), held=None, **place):
    """`held` gives a thread's elements. By default they are dealt out in turn, and repeat if there are too few."""
    tensor = numpy.asarray(tensor)
    index = ", ".join(f"%{math.ceil(math.log10(length))}u" for length in tensor.shape)
    format = f"pid (%u, %u, %u) idx ({index}){name}{conversion}\n"
    held = held or (lambda thread: range(thread % tensor.size, tensor.size, 128))
    for warp in warps:
        for elements in zip(*(held(32 * warp + lane) for lane in range(32)), strict=True):
            rows = [(*pid, *numpy.unravel_index(i, tensor.shape), tensor.flat[i].item()) for i in elements]
            job.print(format, "u" * (3 + tensor.ndim) + letter, rows, warp=warp, block=pid, **place)


def lists(job):
    return {name: [each.tolist() for each in arrays] for name, arrays in cuout.tensors(job.path).items()}


def test_a_tile_that_threads_repeat_is_one_exact_array(job):
    with job:
        device_print(job, " tile: ", TILE)
        job.print("pid (%u, %u, %u) no operand\n", "uuu", [(0, 0, 0)])
        job.print("other text %d\n", "i", [(1,)])
    assert lists(job) == {"tile": [TILE.tolist()]}


def test_arrays_come_by_launch_program_and_call_whatever_the_warps_timing(job):
    pids, launches = [(0, 0, 0), (1, 0, 0), (0, 1, 0)], [1_000_000_007, 8]  # a graph's replay, and then a launch
    with job:
        for i, launch in enumerate(launches):
            for warp in (3, 0, 2, 1):
                for j in (2, 0, 1):
                    for turn in range(3):
                        tile = TILE + 9 * i + 3 * j + turn
                        device_print(job, " x: ", tile, pid=pids[j], warps=[warp], launch=launch)
    assert [round(each[0][0]) for each in lists(job)["x"]] == list(range(18))


def test_equal_calls_of_a_loop_are_each_an_array(job):
    large = numpy.arange(512.0).reshape(2, 16, 16)
    with job:
        for _ in range(5):
            device_print(job, " large: ", large)
            device_print(job, " scalar: ", -7, "%i", "i")
    assert lists(job) == {"large": [large.tolist()] * 5, "scalar": [-7] * 5}


def test_tensors_of_one_format_can_differ_in_size(job):
    tensors = [numpy.arange(float(size)) for size in (128, 128, 512, 256, 128)]
    with job:
        for tensor in tensors:
            device_print(job, " x: ", tensor)
    assert lists(job) == {"x": [each.tolist() for each in tensors]}


def test_a_thread_can_hold_an_element_twice(job):
    column = numpy.arange(64.0).reshape(64, 1)
    with job:
        for _ in range(2):
            device_print(job, " m: ", column, held=lambda thread: [thread // 4 + step for step in (0, 0, 32, 32)])
    assert lists(job) == {"m": [column.tolist()] * 2}


@pytest.mark.parametrize(
    ("prefix", "conversion", "letter", "sent", "name", "wanted"),
    [
        (" two: (operand 1) ", "%lli", "l", [-(2**62) - 1, 3], "two[1]", "i8"),
        (": ", "%u", "u", [2**32 - 1, 0], "", "u4"),
        (" a: b: ", "%a", "d", [5e-324, -math.inf], "a: b", "f8"),
        (" hex: ", "0x%08x", "u", [2**32 - 1, 1], "hex", "u4"),
        (" hex: ", "0x%016llx", "m", [2**64 - 1, 1], "hex", "u8"),
        (" hex: ", "0x%02x", "u", [2**32 - 1, 1], "hex", "u1"),
        (" mask: ", "0x%00x", "u", [0, 1], "mask", "?"),
        (" at: ", "%p", "p", [2**47, 8], "at", "u8"),
    ],
)
def test_each_kind_of_operand(job, prefix, conversion, letter, sent, name, wanted):
    values = numpy.array(sent, {"l": "i8", "d": "f8"}.get(letter, "u8"))
    with job:
        device_print(job, prefix, values, conversion, letter)
    [array] = cuout.tensors(job.path)[name]
    assert (array.dtype, array.tolist()) == (wanted, values.astype(wanted).tolist())


@pytest.mark.parametrize("warps", [[0], [0, 1, 3], [1, 2, 3]])
def test_a_tensor_that_lacks_warps_is_left_out(job, warps):
    with job:
        device_print(job, " x: ", numpy.arange(128.0), warps=warps)
    with pytest.warns(cuout.LossWarning, match=r"left out 1 or more arrays of tl.device_print\('x'\)"):
        assert lists(job) == {}


def test_a_kernel_that_stopped_gives_the_calls_that_all_warps_made(job):
    with job:
        device_print(job, " x: ", TILE)
        device_print(job, " x: ", TILE + 1, warps=[2])
    with pytest.warns(cuout.LossWarning, match="did not finish"):
        assert lists(job) == {"x": [TILE.tolist()]}


def test_a_name_that_spoils_the_format_is_named(job):
    with job:
        job.print("pid (%u, %u, %u) idx () 50% done: %i\n", "uuuii", [(0, 0, 0, 1, 2)] * 32)
    with pytest.warns(cuout.LossWarning, match="50% done.*a % sign"):
        assert lists(job) == {}


def test_the_taps_decimals_give_the_remedy_and_no_array(job):
    with job:
        job.print("%s", "s", [(b"pid (0, 0, 0) idx (0) x: 0.333333\n",)], function="unknown", tapped=True)
    with pytest.warns(cuout.LossWarning, match="through the tap.*lossless=True") as said:
        assert lists(job) == {}
    assert said[0].filename == __file__
