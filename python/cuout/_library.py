"""The C library's calls and structs. None of its threads ever runs Python, so none waits for the interpreter's lock."""

import ctypes
import functools
from ctypes import c_char_p, c_int, c_size_t, c_uint, c_ulonglong, c_void_p
from pathlib import Path

HOME = Path(__file__).parent

ERR_HANDLE, ERR_NO_GPU, ERR_CUDA, ERR_LOST, ERR_DAMAGED, END, ERR_VERSION = -2, -5, -6, -9, -13, -14, -15
JSONL = 2
TAP_ONLY = 1


class Error(Exception):
    """A call failed. `status` is one of the CUOUT_ERR_ values."""

    def __init__(self, text: str, status: int = 0) -> None:
        super().__init__(text)
        self.status = status


class LossWarning(UserWarning):
    """Messages or records were lost."""


class Options(ctypes.Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("overflow", c_int),
        ("timeout_ms", c_int),
        ("backlog_bytes", c_size_t),
        ("memory_bytes", c_size_t),
        ("level", c_int),
        ("block", c_uint * 6),
        ("thread", c_uint * 6),
        ("limit", c_uint),
        ("limit_per_second", c_int),
        ("format", c_int),
        ("prefix", c_char_p),
        ("color", c_int),
        ("append", c_int),
        ("whole_lines", c_int),
        ("sorted", c_int),
        ("sort_bytes", c_size_t),
        ("record_bytes", c_size_t),
    )


class Stats(ctypes.Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        *((name, c_ulonglong) for name in ("accepted", "delivered", "dropped", "pending", "bytes", "refused")),
        ("others", c_ulonglong * 6),
        ("newer", c_ulonglong),
    )


class BuiltinInfo(ctypes.Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("way", c_int),
        ("reason", c_char_p),
        *((name, c_ulonglong) for name in ("rebound", "left", "tapped")),
    )


class RawMessage(ctypes.Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("bytes", c_void_p),
        ("size", c_size_t),
        ("file", c_char_p),
        ("function", c_char_p),
        *((name, c_int) for name in ("line", "kind", "device")),
        ("multiprocessor", c_uint),
        ("block", c_uint * 3),
        ("thread", c_uint * 3),
        *((name, c_ulonglong) for name in ("launch", "time_ns", "device_time_ns")),
        ("level", c_int),
        ("rank", c_int),
    )


class CaptureInfo(ctypes.Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("host", c_char_p),
        ("program", c_char_p),
        ("process", c_uint),
        ("rank", c_int),
        *((name, c_ulonglong) for name in ("start_ns", "dropped", "refused", "held_back", "unfinished", "damaged")),
        *((name, c_ulonglong) for name in ("newer", "newer_parts")),
    )


def include_dir() -> str:
    """The folder that has <cuout.h>, for a compiler's -I."""
    return str(HOME / "include")


def library_dir() -> str:
    """The folder that has libcuout.so, for a linker's -L."""
    return str(HOME / "lib")


@functools.cache
def library() -> ctypes.CDLL:
    """libcuout's calls are found through libcuout-builtin, so both are sure to mean one copy of it."""
    loaded = ctypes.CDLL(str(HOME / "lib" / "libcuout-builtin.so.0"))
    loaded.cuout_last_error.restype = c_char_p
    return loaded


def call(name: str, *arguments: object, allow: tuple[int, ...] = ()) -> int:
    """Calls cuout_`name`, and raises for a failure that is not allowed. Pointers must be ctypes objects or None."""
    status: int = getattr(library(), "cuout_" + name)(*arguments)
    if status < 0 and status not in allow:
        raise last_error(status)
    return status


def last_error(status: int) -> Error:
    return Error(library().cuout_last_error().decode(errors="replace"), status)
