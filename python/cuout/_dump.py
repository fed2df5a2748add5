"""Sends a device array of PyTorch, CuPy, JAX or any DLPack producer to the default output."""

import ctypes
import sys
from collections.abc import Sequence
from ctypes import POINTER, byref, c_int, c_longlong, c_void_p
from typing import Any

from . import _dlpack
from ._library import call

# In the order of enum cuout_dtype, which starts at 1.
DTYPES = ["bool", "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64", "float8_e4m3fn"]
DTYPES += ["float8_e5m2", "float16", "bfloat16", "float32", "float64", "complex64", "complex128"]


class RawTensor(ctypes.Structure):
    _fields_ = (
        ("data", c_void_p),
        ("dtype", c_int),
        ("dimensions", c_int),
        ("shape", POINTER(c_longlong)),
        ("strides", POINTER(c_longlong)),
    )


def _describe(address: int, dtype: str, shape: Sequence[int], strides: Sequence[int] | None) -> RawTensor:
    if dtype not in DTYPES:
        raise TypeError(f"the tensor's dtype is {dtype}; cuout.dump takes {', '.join(DTYPES)}")
    numbers = c_longlong * len(shape)
    return RawTensor(
        address, DTYPES.index(dtype) + 1, len(shape), numbers(*shape), numbers(*strides) if strides else None
    )


def _from_torch(tensor: Any, stream: int | None) -> tuple[RawTensor, int, object]:
    torch = sys.modules["torch"]
    if not tensor.is_cuda or tensor.layout != torch.strided:
        raise ValueError(f"the tensor is {tensor.layout} on {tensor.device}; cuout.dump takes a dense tensor on a GPU")
    if tensor.is_conj() or tensor.is_neg():  # such a view does not hold its own values
        if stream is not None:
            raise ValueError("the tensor is a conjugate or negative view; with a stream, dump tensor.clone() instead")
        tensor = tensor.detach().resolve_conj().resolve_neg()
    raw = _describe(tensor.data_ptr(), str(tensor.dtype).removeprefix("torch."), tensor.shape, tensor.stride())
    return raw, torch.cuda.current_stream(tensor.device).cuda_stream if stream is None else stream, tensor


def _from_cupy(array: Any, stream: int | None) -> tuple[RawTensor, int, object]:
    if any(stride % array.itemsize for stride in array.strides):
        raise ValueError(f"the array's strides {array.strides} are not whole elements; dump a copy of it")
    strides = [stride // array.itemsize for stride in array.strides]
    current = sys.modules["cupy"].cuda.get_current_stream(array.device.id).ptr
    return (
        _describe(array.data.ptr, array.dtype.name, array.shape, strides),
        current if stream is None else stream,
        array,
    )


def _handle_of(stream: Any) -> int | None:
    handle = getattr(stream, "cuda_stream", getattr(stream, "ptr", stream))
    if handle is not None and (not isinstance(handle, int) or isinstance(handle, bool)):
        raise TypeError(f"the stream is a {type(stream).__name__}; it takes a PyTorch or CuPy stream, or an int")
    return handle


def _send(name: bytes, raw: RawTensor, summary: bool, stream: int) -> None:
    call("dump", None, name, byref(raw), int(bool(summary)), c_void_p(stream))


def _dump_through_dlpack(name: bytes, array: Any, summary: bool, stream: int) -> None:
    if "Tracer" in type(array).__name__:
        raise TypeError(
            "the array is being traced, and has no memory; return it from the jitted function, and dump that"
        )
    if not hasattr(array, "__dlpack__"):
        raise TypeError(f"the tensor is a {type(array).__name__}; cuout.dump takes a PyTorch, CuPy or JAX array")
    if not _dlpack.is_on_gpu(array):
        raise ValueError(f"the {type(array).__name__} is not on a GPU; cuout.dump takes device arrays")
    if _dlpack.is_capturing(stream):
        raise ValueError(
            "only a PyTorch or CuPy array can be dumped into a graph, since a replay outlives DLPack's loan"
        )
    capsule, found = _dlpack.export(array, stream)
    strides = found.strides[: found.ndim] if found.strides else None
    address = (found.data or 0) + found.byte_offset
    _send(name, _describe(address, found.dtype_name(), found.shape[: found.ndim], strides), summary, stream)
    _dlpack.keep_until_passed(capsule, found.device_id, stream)


def dump(name: str, tensor: object, *, summary: bool = False, stream: object = None) -> None:
    """Sends a device array to the default output, in stream order. It waits for no kernel, except on its first use.

    ``tensor`` is a PyTorch, CuPy or JAX array, or any other with DLPack, of any shape and strides. A capture file gets
    every element, for `tensors` to read. Any output gets a line with its shape, range, mean, count of NaNs and hash,
    and with ``summary`` only that is sent.

    It runs in ``stream``, or by default in PyTorch's or CuPy's current stream. So it can be captured into a graph, and
    each replay is then a dump. Other arrays are dumped in the default stream, after their own work.

    Raises `TypeError` or `ValueError` for an array that it cannot take, and `Error` if the launch fails.
    """
    if not isinstance(name, str):
        raise TypeError(f"the name is a {type(name).__name__}; the call is cuout.dump(name, tensor)")
    if "\0" in name:
        raise ValueError(f"the name {name!r} has a NUL in it")
    packages, handle = {kind.__module__.partition(".")[0] for kind in type(tensor).__mro__}, _handle_of(stream)
    if "torch" in packages and hasattr(tensor, "data_ptr"):
        raw, handle, _owner = _from_torch(tensor, handle)
    elif "cupy" in packages and hasattr(tensor, "strides"):
        raw, handle, _owner = _from_cupy(tensor, handle)
    else:
        _dump_through_dlpack(name.encode(), tensor, summary, handle or _dlpack.LEGACY_STREAM)
        return
    _send(name.encode(), raw, summary, handle)
