"""cuout.dump with PyTorch, CuPy and JAX, and cuout.tensors."""

import subprocess
import sys

import cuout
import numpy
import pytest
from cuout import _tensors


def same_bits(got, wanted):
    wanted = numpy.asarray(wanted)
    return got.dtype == wanted.dtype and got.shape == wanted.shape and got.tobytes() == wanted.tobytes()


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        (("x", numpy.zeros(2)), ValueError, "not on a GPU"),
        (("x", [1, 2]), TypeError, "the tensor is a list"),
        ((numpy.zeros(2), "x"), TypeError, r"cuout.dump\(name, tensor\)"),
        (("a\0b", None), ValueError, "has a NUL"),
    ],
)
def test_what_cannot_be_dumped_is_named(arguments, error, words):
    with pytest.raises(error, match=words):
        cuout.dump(*arguments)


def test_small_floats_widen_exactly():
    def widen(bits, dtype):
        return _tensors._widen(numpy.array(bits, _tensors._BITS[dtype]), dtype)

    numpy.testing.assert_equal(widen([0x01, 0x7E, 0xB8, 0x7F], "float8_e4m3fn"), [2**-9, 448, -1, numpy.nan])
    numpy.testing.assert_equal(widen([0x01, 0x7B, 0xFC, 0x7F], "float8_e5m2"), [2**-16, 57344, -numpy.inf, numpy.nan])
    numpy.testing.assert_equal(widen([0x3FC0, 0x0001, 0xFF80], "bfloat16"), [1.5, 2**-133, -numpy.inf])


def test_a_file_that_is_no_capture_is_refused(tmp_path):
    (tmp_path / "run.txt").write_text("some text that is long enough to be a block's header\n")
    with pytest.raises(cuout.Error, match="not a capture file"):
        cuout.tensors(tmp_path / "run.txt")


@pytest.mark.usefixtures("gpu")
def test_torch_views_and_types_come_back_and_so_do_their_files(tmp_path):
    torch = pytest.importorskip("torch")
    base = torch.randn(33, 65, device="cuda", requires_grad=True)
    complexes = torch.complex(base, base.flip(0))
    usual = [base, base.T, base[3:20:2, 5::7], base[0, 0], base[:0], base[0].expand(4, 65), base > 0, base.half()]
    usual += [base.double().T, (base * 100).long(), complexes.conj(), complexes.conj().imag]
    small = [base.to(dtype).T for dtype in (torch.bfloat16, torch.float8_e4m3fn, torch.float8_e5m2)]
    with cuout.redirect(tmp_path / "run.cuout"):
        for tensor in usual + small:
            cuout.dump("x", tensor)
        cuout.dump("brief", base, summary=True)
        with pytest.raises(ValueError, match="conjugate or negative view"):
            cuout.dump("x", complexes.conj(), stream=torch.cuda.Stream())
    wanted = [tensor.detach().resolve_conj().resolve_neg().cpu().numpy() for tensor in usual]
    wanted += [tensor.detach().float().cpu().numpy() for tensor in small]
    found = cuout.tensors(tmp_path / "run.cuout")
    assert list(found) == ["x"]
    assert [same_bits(*pair) for pair in zip(found["x"], wanted, strict=True)] == [True] * len(wanted)
    bits = cuout.tensors(tmp_path / "run.cuout", bits=True)["x"][-1]
    assert same_bits(bits, small[-1].detach().view(torch.uint8).cpu().numpy())
    subprocess.run([sys.executable, "-m", "cuout", "tensors", tmp_path / "run.cuout", "-o", tmp_path], check=True)
    assert all(same_bits(numpy.load(tmp_path / f"x.{i}.npy"), array) for i, array in enumerate(wanted))


@pytest.mark.usefixtures("gpu")
def test_each_replay_of_a_torch_graph_gives_its_own_copy(tmp_path):
    torch = pytest.importorskip("torch")
    x, graph = torch.zeros(100_000, device="cuda"), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        cuout.dump("doubled", x.add_(1) * 2)
    with cuout.redirect(tmp_path / "run.cuout"):
        for _ in range(5):
            graph.replay()
    found = cuout.tensors(tmp_path / "run.cuout")["doubled"]
    assert [set(array.tolist()) for array in found] == [{2}, {4}, {6}, {8}, {10}]


@pytest.mark.usefixtures("gpu")
def test_cupy_dumps_in_its_current_stream(tmp_path):
    cupy = pytest.importorskip("cupy")
    with cuout.redirect(tmp_path / "run.cuout"), cupy.cuda.Stream(non_blocking=True):
        array = cupy.arange(1 << 22, dtype="int32").reshape(2048, 2048)
        cuout.dump("flipped", array[::-1, ::-3])
        array += 1
        cuout.dump("flipped", array[::-1, ::-3])
    wanted = numpy.arange(1 << 22, dtype="int32").reshape(2048, 2048)[::-1, ::-3]
    first, second = cuout.tensors(tmp_path / "run.cuout")["flipped"]
    assert same_bits(first, wanted)
    assert same_bits(second, wanted + 1)


JAX_PROGRAM = """
import cuout, jax, jax.numpy as jnp
with cuout.redirect("run.cuout"):
    for step in range(20):
        cuout.dump("step", jnp.full((512, 512), step, jnp.float32) @ jnp.ones((512, 512)))
    for dtype in jnp.bfloat16, jnp.float8_e4m3fn, jnp.bool_:
        cuout.dump("small", jnp.arange(6).reshape(2, 3).astype(dtype))
try:
    jax.jit(lambda x: cuout.dump("traced", x))(1.0)
except TypeError as error:
    print(error)
"""


@pytest.mark.usefixtures("gpu")
def test_jax_arrays_outlive_their_dumps(tmp_path, monkeypatch):
    pytest.importorskip("jax")
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    done = subprocess.run(
        [sys.executable, "-c", JAX_PROGRAM], cwd=tmp_path, capture_output=True, text=True, timeout=120
    )
    assert "is being traced" in done.stdout, done.stderr
    found = cuout.tensors(tmp_path / "run.cuout")
    assert [set(array.flat) for array in found["step"]] == [{512 * step} for step in range(20)]
    assert [array.tolist() for array in found["small"]] == [[[0, 1, 2], [3, 4, 5]]] * 2 + [[[0, 1, 1], [1, 1, 1]]]
