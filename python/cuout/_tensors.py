"""Reads the tensors that a job has dumped, as NumPy arrays."""

import ctypes
import functools
import math
import os
import weakref
from ctypes import POINTER, byref, c_char_p, c_int, c_size_t, c_void_p
from typing import TYPE_CHECKING, Any

from ._capture import Capture
from ._dump import DTYPES, RawTensor
from ._library import END, ERR_DAMAGED, ERR_LOST, ERR_TIMEOUT, ERR_VERSION, call, find_function, last_error
from ._output import warn_of_loss
from ._table import locate, read_table
from ._triton import TRITON_PREFIX, triton_arrays

if TYPE_CHECKING:
    from numpy.typing import NDArray

# The types that NumPy lacks, and the integers that hold their bits.
_BITS = {"bfloat16": "uint16", "float8_e4m3fn": "uint8", "float8_e5m2": "uint8"}


class _Dumped(ctypes.Structure):
    _fields_ = (("struct_size", c_size_t), ("name", c_char_p), ("tensor", RawTensor), ("has_elements", c_int))


@functools.cache
def _values_of_bytes(dtype: str) -> "NDArray[Any]":
    """Returns the value of each byte of an fp8 type. E5M2 is a half's high byte, and E4M3 has one exponent bit less."""
    import numpy

    bits = numpy.arange(256, dtype="uint16")
    values: NDArray[Any] = (bits << 8).view("float16").astype("float32")
    if dtype == "float8_e4m3fn":
        values = ((bits & 0x80) << 8 | (bits & 0x7F) << 7).view("float16").astype("float32") * 256
        values[[0x7F, 0xFF]] = numpy.nan, -numpy.nan
    return values


def _widen(array: "NDArray[Any]", dtype: str) -> "NDArray[Any]":

    is_wide = dtype == "bfloat16"
    values: NDArray[Any] = (array.astype("uint32") << 16).view("float32") if is_wide else _values_of_bytes(dtype)[array]
    return values


def _array_of(dumped: "ctypes._Pointer[_Dumped]", keeps_bits: bool) -> "NDArray[Any]":
    """Returns an array over a dump's own elements, which frees the dump when it goes."""
    import numpy

    raw = dumped.contents.tensor
    name, shape = DTYPES[raw.dtype - 1], raw.shape[: raw.dimensions]
    dtype = numpy.dtype(_BITS.get(name, name))
    size = math.prod(shape) * dtype.itemsize
    memory = (ctypes.c_char * size).from_address(raw.data) if size else (ctypes.c_char * 0)()
    weakref.finalize(memory, find_function("dumped_free"), dumped).atexit = False
    array = numpy.frombuffer(memoryview(memory), dtype)
    return (array if keeps_bits or name not in _BITS else _widen(array, name)).reshape(shape)


def _read_dumps(reader: c_void_p, found: dict[str, list["NDArray[Any]"]], keeps_bits: bool) -> None:
    """Reads to the end of a file, or of the blocks that the reader has been fed."""
    allowed = (END, ERR_TIMEOUT, ERR_DAMAGED, ERR_LOST, ERR_VERSION)
    while True:
        status = call("tensors_next", reader, byref(dumped := POINTER(_Dumped)()), allow=allowed)
        if status in (END, ERR_TIMEOUT):
            return
        if status:
            warn_of_loss(str(last_error(status)))
        elif dumped.contents.has_elements:
            found.setdefault(dumped.contents.name.decode(errors="replace"), []).append(_array_of(dumped, keeps_bits))
        else:
            call("dumped_free", dumped)


def tensors(source: str | os.PathLike[str] | Capture, *, bits: bool = False) -> dict[str, list["NDArray[Any]"]]:
    """Returns each name's dumps in a capture file or a `Capture` as NumPy arrays, in the order of dumping.

    NumPy has no bfloat16 or fp8, so those come as float32, which holds each value exactly. With ``bits`` they come as
    uint16 and uint8 instead. A dump of only a summary has no array.

    It also rebuilds what Triton's ``tl.device_print`` printed, if printf was rebound: an array for each launch, program
    and call, in that order, after any dumps of the same name. Several operands are named ``x[0]``, ``x[1]`` and so on.

    It gives a `LossWarning` for a tensor that is not all there or came through the tap, and for a file that is damaged
    or was not closed. It raises `Error` if the file cannot be read or is not a capture file.
    """
    found: dict[str, list[NDArray[Any]]] = {}
    reader, (path, blocks) = c_void_p(), locate(source)
    if path is None:
        call("detail_tensors_open_fed", byref(reader))
    else:
        call("tensors_open", byref(reader), path)
    try:
        _read_dumps(reader, found, bits)
        for piece in blocks:
            call("detail_tensors_feed", reader, piece, c_size_t(len(piece)))
            _read_dumps(reader, found, bits)
        has_printf = call("detail_tensors_saw_printf", reader)
    finally:
        call("tensors_close", reader)
    if has_printf:
        for name, arrays in triton_arrays(read_table(path, blocks, TRITON_PREFIX, warns=False)).items():
            found.setdefault(name, []).extend(arrays)
    return found
