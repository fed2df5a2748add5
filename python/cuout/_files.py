"""Reads capture files."""

import os
import warnings
from collections.abc import Iterator
from ctypes import POINTER, byref, c_void_p
from typing import TYPE_CHECKING, Any

from ._library import END, ERR_DAMAGED, ERR_VERSION, CaptureInfo, LossWarning, RawMessage, call, last_error
from ._message import Message, copy_message
from ._output import encode_path
from ._records import make_array, record_type

if TYPE_CHECKING:
    from numpy.typing import DTypeLike, NDArray


def read(path: str | os.PathLike[str]) -> Iterator[Message]:
    """Yields a `Message` for each message and record of a capture file.

    It skips any part that is damaged or needs a newer cuout, with a `LossWarning`. It gives the same warning where
    blocks are missing, repeated or out of order, and at the end if a job never closed the file or lost messages. The
    first iteration raises `Error` if the file cannot be read or is not a capture file.
    """
    reader, raw, info = c_void_p(), POINTER(RawMessage)(), POINTER(CaptureInfo)()
    call("reader_open", byref(reader), encode_path(path))
    try:
        while (status := call("reader_next", reader, byref(raw), allow=(END, ERR_DAMAGED, ERR_VERSION))) != END:
            if status:
                warnings.warn(str(last_error(status)), LossWarning, stacklevel=2)
            else:
                yield copy_message(raw.contents)
        call("reader_get_info", reader, byref(info))
        if lost := sum(getattr(info.contents, name) for name in ("dropped", "refused", "unfinished", "damaged")):
            warnings.warn(
                f"cuout: the job that wrote {os.fspath(path)} lost {lost} or more messages", LossWarning, stacklevel=2
            )
    finally:
        call("reader_close", reader)


def read_records(path: str | os.PathLike[str], dtype: "DTypeLike") -> "NDArray[Any]":
    """Returns the records of a capture file as a NumPy array of ``dtype``, and skips its text.

    It warns and raises as `read` does. Raises `ValueError` if a record's size is not that of ``dtype``.
    """
    checked, data = record_type(dtype), bytearray()
    for message in read(path):
        if message.kind == "record" and len(message.data) != checked.itemsize:
            raise ValueError(
                f"{os.fspath(path)} has a record of {len(message.data)} bytes, and {checked} has {checked.itemsize}"
            )
        data += message.data
    return make_array(data, checked)
