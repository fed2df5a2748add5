"""The C library's calls and structs. No thread of the library runs Python, so none waits for the GIL."""

import contextlib
import ctypes
import functools
import os
from collections.abc import Container, Iterator
from ctypes import byref, c_char_p, c_int, c_size_t, c_uint, c_ulonglong, sizeof
from pathlib import Path
from typing import Any

PACKAGE_DIR = Path(__file__).parent

ERR_HANDLE, ERR_NO_GPU, ERR_CUDA, ERR_LOST, ERR_DAMAGED, END, ERR_VERSION = -2, -5, -6, -9, -13, -14, -15
ERR_INVALID, ERR_STATE, ERR_TIMEOUT, ERR_UNATTACHED = -1, -12, -10, -7
FOREVER = -1
LEVEL_INFO, LEVEL_OFF = 3, 6
JSONL, CAPTURE = 2, 3
TAP_ONLY, NO_WAIT = 1, 2
BY_TAP = 1
SETTLE_TEXT = 1


class Error(Exception):
    """A call into the C library failed. The text gives the cause and the remedy."""

    def __init__(self, text: str, status: int = 0) -> None:
        super().__init__(text)
        self.status = status
        """The negative ``cuout_status`` of the C call, such as -4 for ``CUOUT_ERR_IO``."""


class LossWarning(UserWarning):
    """Messages, records or spans were lost, or the tap had so many lines that the driver may have dropped some."""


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


class CaptureInfo(ctypes.Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("host", c_char_p),
        ("program", c_char_p),
        ("process", c_uint),
        ("rank", c_int),
        *((name, c_ulonglong) for name in ("start_ns", "dropped", "refused", "held_back", "unfinished", "damaged")),
        *((name, c_ulonglong) for name in ("newer", "newer_parts", "missing")),
        ("oldest_version", c_uint),
    )


def include_dir() -> str:
    """Returns the folder that has ``cuout.h``, for a compiler's ``-I``."""
    return str(PACKAGE_DIR / "include")


def library_dir() -> str:
    """Returns the folder that has ``libcuout.so``, for a linker's ``-L``."""
    return str(PACKAGE_DIR / "lib")


@functools.cache
def library() -> ctypes.CDLL:
    """Returns libcuout-builtin. libcuout's calls are looked up through it, so that both use one copy of libcuout.

    A copy that is loaded already comes first: `cuout run` may be from another installation, and two would fight.
    """
    name = "libcuout-builtin.so.0"
    try:
        loaded = ctypes.CDLL(name, os.RTLD_NOLOAD)
    except OSError:
        loaded = ctypes.CDLL(str(PACKAGE_DIR / "lib" / name))
    loaded.cuout_last_error.restype = c_char_p
    return loaded


def find_function(name: str) -> Any:
    """Returns cuout_`name`. Raises `Error` if the library lacks it."""
    try:
        return getattr(library(), "cuout_" + name)
    except AttributeError as missing:
        raise Error(
            f"cuout: the process has loaded a library from another release of cuout ({missing}); start it with this "
            "package's command, `python -m cuout run`, or link with the libraries in cuout.library_dir()",
            ERR_VERSION,
        ) from None


def call(name: str, *arguments: object, allow: Container[int] = ()) -> int:
    """Calls cuout_`name` and returns its status. Raises `Error` for a failure that is not in `allow`.

    Pointers must be ctypes objects or None.
    """
    status: int = find_function(name)(*arguments)
    if status < 0 and status not in allow:
        raise last_error(status)
    return status


def last_error(status: int) -> Error:
    """Returns an `Error` with the text of the calling thread's last failure."""
    return Error(library().cuout_last_error().decode(errors="replace"), status)


def builtin_info() -> BuiltinInfo:
    info = BuiltinInfo(sizeof(BuiltinInfo))
    call("get_builtin_info", byref(info))
    return info


@contextlib.contextmanager
def skipping_waits(skips: bool) -> Iterator[None]:
    """If `skips`, this thread's calls into libcuout wait for no launched work, and cuout_finish acts at once."""
    previous = call("detail_skip_waits", skips)
    try:
        yield
    finally:
        call("detail_skip_waits", previous)
