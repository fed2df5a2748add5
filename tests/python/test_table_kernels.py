"""Tables and arrays from real kernels of CuPy and Triton."""

import cuout
import numpy
import pytest

pytestmark = [pytest.mark.usefixtures("gpu"), pytest.mark.filterwarnings("error::cuout.LossWarning")]

OWN = r"""
#include <cuout.h>
template <class T> __device__ void show(cuout_handle out, T x) { cuout_fprintf(out, "%g\n", x); }
extern "C" __global__ void own(cuout_handle out)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x, pair[] = {i, -i};
    show(out, i / 4.0f + 1e-3f);
    show(out, i + 0.1);
    if (i % 3 == 0)
        cuout_fprintf(out, "%s %d\n", i % 2 ? "odd" : "even", cuout_array(pair, 2));
}
"""

BUILT_IN = r"""
extern "C" __global__ void tabled() { printf("a %u\n", threadIdx.x); printf("b %.1f\n", threadIdx.x + 0.125); }
"""


def by_thread(rows):
    return numpy.sort(rows, order=["block_x", "thread_x"])


def test_cuouts_own_calls_in_a_live_capture():
    cupy = pytest.importorskip("cupy")
    cupy.empty(1)
    kernel = cupy.RawKernel(OWN, "own", options=("-std=c++17", "-I" + cuout.include_dir()))
    with cuout.capture() as out:
        kernel((4,), (100,), (out.handle,))
        table = cuout.table(out)
    found = {site.types: by_thread(rows) for site, rows in table.items()}
    assert set(found) == {("float32",), ("float64",), ("string", "int32[]")}, list(table)
    i = numpy.arange(400)
    assert numpy.array_equal(found["float32",]["arg0"], i.astype("f4") / 4 + numpy.float32(1e-3))
    assert numpy.array_equal(found["float64",]["arg0"], i + 0.1)
    sparse = found["string", "int32[]"]
    assert numpy.array_equal(sparse["block_x"] * 100 + sparse["thread_x"], i[::3])
    assert sparse["arg0"].tolist() == ["odd" if each % 2 else "even" for each in i[::3]]
    assert numpy.stack(sparse["arg1"]).tolist() == [[each, -each] for each in i[::3]]
    assert len(out.messages) == 934


def test_each_format_of_the_built_in_printf_is_a_site(tmp_path):
    cupy = pytest.importorskip("cupy")
    with cuout.redirect(tmp_path / "run.cuout", lossless=True):
        cupy.RawKernel(BUILT_IN, "tabled")((1,), (64,), ())
    table = cuout.table(tmp_path / "run.cuout")
    assert sorted(table) == ["tabled a %u", "tabled b %.1f"]
    assert numpy.array_equal(by_thread(table["b %.1f"])["arg0"], numpy.arange(64) + 0.125)


def test_a_live_capture_keeps_dumps():
    cupy = pytest.importorskip("cupy")
    values = cupy.arange(1 << 20, dtype="f4").reshape(1024, 1024)
    with cuout.capture() as out:
        cuout.dump("values", values)
    [array] = cuout.tensors(out)["values"]
    assert numpy.array_equal(array, values.get())
    assert len(out.messages) == 1, out.text[:500]


@pytest.fixture
def triton():
    globals()["tl"] = pytest.importorskip("triton.language")  # Triton looks a kernel's names up there
    return pytest.importorskip("triton")


def test_tritons_tiles_come_back_exactly(triton):
    torch = pytest.importorskip("torch")

    @triton.jit
    def tiles(values, turns):
        pid, r = tl.program_id(0), tl.arange(0, 4)  # noqa: F821
        tile = tl.load(values + 16 * pid + 4 * r[:, None] + r[None, :])  # noqa: F821
        tl.device_print("tile", tile)  # noqa: F821
        tl.device_print("two", tile.to(tl.float16), -r.to(tl.int64))  # noqa: F821
        tl.device_print("bits", tile.to(tl.int32, bitcast=True), hex=True)  # noqa: F821
        tl.device_print("large", tl.load(values + tl.arange(0, 1024)))  # noqa: F821
        for turn in range(turns):
            tl.device_print("turn", 10 * pid + turn)  # noqa: F821

    values = numpy.random.default_rng(1).standard_normal(1024, "f4")
    on_device = torch.from_numpy(values).cuda()
    with cuout.capture(lossless=True) as out:
        for _ in range(2):
            tiles[(3,)](on_device, 2)
    found, wanted = cuout.tensors(out), numpy.tile(values[:48].reshape(3, 4, 4), (2, 1, 1))
    assert sorted(found) == ["bits", "large", "tile", "turn", "two[0]", "two[1]"], list(cuout.table(out))
    numpy.testing.assert_array_equal(found["tile"], wanted)
    numpy.testing.assert_array_equal(found["two[0]"], wanted.astype("f2"))
    numpy.testing.assert_array_equal(found["two[1]"], [[0, -1, -2, -3]] * 6)
    numpy.testing.assert_array_equal(found["bits"], wanted.view("u4"))
    numpy.testing.assert_array_equal(found["large"], [values] * 6)
    assert [each.tolist() for each in found["turn"]] == [0, 1, 10, 11, 20, 21] * 2


def test_triton_through_the_tap_gives_the_remedy(triton):
    torch = pytest.importorskip("torch")

    @triton.jit
    def tapped(values):
        tl.device_print("x", tl.load(values + tl.arange(0, 4)))  # noqa: F821

    with cuout.capture() as out:
        tapped[(1,)](torch.ones(4, device="cuda"))
    with pytest.warns(cuout.LossWarning, match="lossless=True"):
        assert cuout.tensors(out) == {}, out.text[:500]
