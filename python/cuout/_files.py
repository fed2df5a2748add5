"""Reads capture files."""

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from ._columns import BYTES, MESSAGES, RECORDS, Reader
from ._library import ERR_LOST, Error
from ._message import MESSAGES_AT_ONCE, Message, take_messages
from ._output import encode_path
from ._records import record_type

if TYPE_CHECKING:
    from numpy.typing import DTypeLike, NDArray


def read(path: str | os.PathLike[str]) -> Iterator[Message]:
    """Yields a `Message` for each message and record of a capture file.

    It skips any part that is damaged or needs a newer cuout, with a `LossWarning`. It gives the same warning where
    blocks are missing, repeated or out of order, and at the end if a job never closed the file or lost messages. The
    first iteration raises `Error` if the file cannot be read or is not a capture file.
    """
    reader = Reader(encode_path(path), MESSAGES)
    try:
        for _ in reader.read(count=MESSAGES_AT_ONCE):
            yield from take_messages(reader)
    finally:
        reader.close()


def read_records(path: str | os.PathLike[str], dtype: "DTypeLike") -> "NDArray[Any]":
    """Returns the records of a capture file as a NumPy array of ``dtype``, and skips its text.

    It warns and raises as `read` does. Raises `ValueError` if a record's size is not that of ``dtype``.
    """
    checked = record_type(dtype)
    reader = Reader(encode_path(path), RECORDS, record_bytes=checked.itemsize)
    try:
        for _ in reader.read():
            pass
        return reader.take(BYTES, checked)
    except Error as error:
        if error.status != ERR_LOST:
            raise
        raise ValueError(f"{str(error).removeprefix('cuout: ')}, and {checked} has {checked.itemsize}") from None
    finally:
        reader.close()
