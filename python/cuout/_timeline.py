"""Reads a capture file's spans, and switches spans and notes on and off."""

import ctypes
import os
import warnings
from ctypes import byref, c_size_t, c_void_p
from typing import TYPE_CHECKING, Any

from ._library import END, ERR_DAMAGED, ERR_LOST, ERR_VERSION, LossWarning, call, last_error
from ._output import encode_path

if TYPE_CHECKING:
    from numpy.typing import NDArray

# cuout_span_info, whose first two fields are pointers to strings.
_RAW_FIELDS = [
    ("name", "u8"),
    ("file", "u8"),
    ("start_ns", "i8"),
    ("duration_ns", "i8"),
    ("cycles", "i8"),
    ("payload", "f8"),
    ("launch", "i8"),
    ("line", "i4"),
    ("rank", "i4"),
    ("device", "i4"),
    ("multiprocessor", "i4"),
    ("block", "3i4"),
    ("warp", "i4"),
    ("depth", "i4"),
    ("finished", "i4"),
]
_TYPES = dict(_RAW_FIELDS) | {"name": "O", "file": "O", "finished": "?"}
_ORDER = ["name", "file", "line", "rank", "device", "launch", "multiprocessor", "block", "warp", "depth"]
_ORDER += ["start_ns", "duration_ns", "cycles", "payload", "finished"]
_SPANS_AT_ONCE = 1 << 14

_MODES = {"auto": 0, "off": 1, "on": 2, "host": 2, "device": 3}


def _strings_at(addresses: "NDArray[Any]") -> "NDArray[Any]":
    import numpy

    distinct, places = numpy.unique(addresses, return_inverse=True)
    strings = [ctypes.string_at(address).decode(errors="replace") for address in distinct.tolist()]
    return numpy.array(strings, object)[places]


def spans(path: str | os.PathLike[str]) -> "NDArray[Any]":
    """Returns the spans of a capture file as a structured NumPy array. The file can still be growing.

    The fields are ``name``, ``file``, ``line``, ``rank`` (-1 for none), ``device`` (-1 for host code), ``launch``,
    ``multiprocessor``, ``block`` (x, y and z), ``warp``, ``depth``, ``start_ns`` (since 1970), ``duration_ns``,
    ``cycles``, ``payload`` (NaN for none) and ``finished``. A span that is not finished lasts to the end of its
    timeline or of the trace, and has no cycles.

    It gives a `LossWarning` if spans were lost, or if the file is damaged or was not closed. It raises `Error` if the
    file cannot be read or is not a capture file.
    """
    import numpy

    source, total, count, done = c_void_p(), c_size_t(), c_size_t(), 0
    raw = numpy.empty(_SPANS_AT_ONCE, _RAW_FIELDS)
    arguments = source, c_void_p(raw.ctypes.data), c_size_t(raw.itemsize), c_size_t(len(raw)), byref(count)
    call("spans_open", byref(source), encode_path(path), byref(total))
    try:
        result = numpy.zeros(total.value, [(name, _TYPES[name]) for name in _ORDER])
        while (status := call("spans_read", *arguments, allow=(END, ERR_DAMAGED, ERR_LOST, ERR_VERSION))) != END:
            if status:
                warnings.warn(str(last_error(status)), LossWarning, stacklevel=2)
                continue
            for name in _ORDER:
                column = raw[name][: count.value]
                result[name][done : done + count.value] = _strings_at(column) if _TYPES[name] == "O" else column
            done += count.value
        return result
    finally:
        call("spans_close", source)


def set_timeline(mode: str | bool) -> None:
    """Sets whether the process records spans, and where warps write them, from the next launch at the latest.

    ``mode`` is "auto", "off", "host" or "device", as for ``CUOUT_TIMELINE``. True and "on" mean "host", and False means
    "off". Spans are recorded only while the default output is a capture file. Raises `ValueError` for any other mode.
    """
    word = ("on" if mode else "off") if isinstance(mode, bool) else str(mode).strip().lower()
    if word not in _MODES:
        raise ValueError(f"the timeline's mode is {mode!r}; it takes 'auto', 'off', 'host', 'device', True or False")
    call("set_timeline", _MODES[word])


def set_notes(on: bool) -> None:
    """Switches the process's notes on or off, from the next launch at the latest. Notes that were left stay.

    Raises `TypeError` unless ``on`` is True or False, since a string such as "off" would count as true.
    """
    if on not in (True, False):
        raise TypeError(f"on is {on!r}; it takes True or False")
    call("set_notes", bool(on))
