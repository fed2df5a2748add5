"""Reads a capture file, or a live capture's blocks, in bulk. The library fills the buffers, and NumPy wraps them."""

import functools
import json
import weakref
from collections.abc import Iterable, Iterator
from ctypes import POINTER, byref, c_char_p, c_size_t, c_void_p
from itertools import repeat
from typing import TYPE_CHECKING, Any

from ._library import END, ERR_DAMAGED, ERR_VERSION, CaptureInfo, call, find_function, last_error
from ._output import warn_of_loss
from ._site import make_site

if TYPE_CHECKING:
    import numpy
    from numpy.typing import NDArray

# The enums and the struct of <cuout/detail/table.h>.
COLUMNS, MESSAGES, TEXT, RECORDS = range(4)
BYTES, ENDS, PLACES, ROWS, ITEMS, ITEM_ENDS = range(6)
PLACE = [(name, "i8") for name in ("number", "time_ns", "device_time_ns", "launch")]
PLACE += [(f"{name}_{axis}", "i4") for name in ("block", "thread") for axis in "xyz"]
PLACE += [("rank", "i4"), ("multiprocessor", "i2"), ("device", "i1"), ("level", "i1")]

_BATCH = 1 << 20  # messages between two chances for a KeyboardInterrupt

# How a row or an array holds the types that NumPy lacks.
_STORED = {"bfloat16": "f4", "float8_e4m3fn": "f4", "float8_e5m2": "f4", "pointer": "u8", "string": "u1"}
_STORED_WIDE = {"int128": [("low", "u8"), ("high", "i8")], "uint128": [("low", "u8"), ("high", "u8")]}


class _Memory:
    """A buffer that the library has handed over. An array that is made of it keeps it alive."""

    def __init__(self, address: c_void_p, size: int) -> None:
        self.__array_interface__ = {"version": 3, "typestr": "|u1", "shape": (size,), "data": (address.value, False)}
        weakref.finalize(self, find_function("detail_table_free"), address).atexit = False


def objects(values: Iterable[object], count: int) -> "NDArray[Any]":
    """Returns an array of `count` objects, even if they are sequences."""
    import numpy

    return numpy.fromiter(values, object, count)


def pieces(whole: Any, ends: "NDArray[Any]", gap: int = 0) -> Iterator[Any]:
    """Yields the slices of `whole` that lie end to end, each without its last `gap` elements."""
    return map(whole.__getitem__, map(slice, [0, *ends.tolist()], (ends - gap).tolist()))


def _text_or_bytes(string: bytes) -> str | bytes:
    try:
        return string.decode()
    except UnicodeDecodeError:
        return string


def _widen(values: "NDArray[Any]") -> "NDArray[Any]":
    """Turns 128-bit integers into Python's, and returns any other array as it is."""
    return values["high"].astype(object) << 64 | values["low"].astype(object) if values.dtype.names else values


class Sheet:
    """The layout of one site's rows."""

    def __init__(self, number: int, description: dict[str, Any]) -> None:
        self.number = number
        self.site = make_site(description)
        self.is_tapped = bool(description["is_tapped"])
        self.row_bytes: int = description["row_bytes"]
        self.columns: list[dict[str, Any]] = description["columns"]

    @functools.cached_property
    def elements(self) -> list[Any]:
        """For each argument, the dtype in which its value or its elements are stored."""
        return [_STORED_WIDE.get(each["type"]) or _STORED.get(each["type"], each["type"]) for each in self.columns]

    def has_items(self, index: int) -> bool:
        """Returns True if a row has only the number of the argument's string or array."""
        return bool(self.columns[index]["is_array"] or self.columns[index]["type"] == "string")

    def row_type(self, names: list[str], *, has_place: bool) -> "numpy.dtype[Any]":
        import numpy

        place: Any = numpy.dtype(PLACE).fields if has_place else {}
        formats = ["i8" if self.has_items(index) else element for index, element in enumerate(self.elements)]
        return numpy.dtype(
            {
                "names": [*place, *names],
                "formats": [field[0] for field in place.values()] + formats,
                "offsets": [field[1] for field in place.values()] + [column["offset"] for column in self.columns],
                "itemsize": self.row_bytes,
            }
        )


class Reader:
    """A cuout_detail_table of the file at `path`, or of the blocks that `read` is given. One thread uses it."""

    def __init__(self, path: bytes | None, mode: int, *, prefix: bytes | None = None, record_bytes: int = 0) -> None:
        self._pointer, self._path = c_void_p(), path
        self._sheets: list[Sheet] = []
        call("detail_table_open", byref(self._pointer), path, mode, prefix, c_size_t(record_bytes))
        self.close = weakref.finalize(self, call, "detail_table_close", self._pointer)
        self.close.atexit = False

    def read(self, blocks: Iterable[bytes] = (), count: int = _BATCH, *, warns: bool = True) -> Iterator[None]:
        """Reads to the end, and yields whenever about `count` more messages can be taken, and once for the rest."""
        if self._path is not None:
            yield from self._read_on(count, warns)
            if warns:
                self._warn_of_the_jobs_losses(self._path)
        for piece in blocks:
            call("detail_table_feed", self._pointer, piece, c_size_t(len(piece)))
            yield from self._read_on(count, warns)

    def _read_on(self, count: int, warns: bool) -> Iterator[None]:
        status = 0
        while status != END:
            status = call("detail_table_read", self._pointer, c_size_t(count), allow=(END, ERR_DAMAGED, ERR_VERSION))
            problem = str(last_error(status)) if status not in (0, END) and warns else None
            yield  # the messages before a damaged part come before its warning
            if problem:
                warn_of_loss(problem)

    def _warn_of_the_jobs_losses(self, path: bytes) -> None:
        info = POINTER(CaptureInfo)()
        call("detail_table_get_info", self._pointer, byref(info))
        if lost := sum(getattr(info.contents, name) for name in ("dropped", "refused", "unfinished", "damaged")):
            warn_of_loss(f"cuout: the job that wrote {path.decode(errors='replace')} lost {lost} or more messages")

    def sheets(self) -> list[Sheet]:
        """Returns the sheets so far, by their numbers."""
        text = c_char_p()
        while not call("detail_table_describe", self._pointer, c_size_t(len(self._sheets)), byref(text), allow=(END,)):
            self._sheets.append(Sheet(len(self._sheets), json.loads(text.value or b"")))
        return self._sheets

    def take(self, part: int, dtype: Any, sheet: int = 0, column: int = 0) -> "NDArray[Any]":
        """Returns what a buffer has gained since it was last taken, with no copy."""
        import numpy

        address, size = c_void_p(), c_size_t()
        call("detail_table_take", self._pointer, part, c_size_t(sheet), c_size_t(column), byref(address), byref(size))
        data = numpy.asarray(_Memory(address, size.value)) if address else numpy.empty(0, "u1")
        return numpy.frombuffer(data.data, dtype)

    def decode(self, sheet: Sheet, index: int, cells: "NDArray[Any]", *, as_tuples: bool = False) -> "NDArray[Any]":
        """Returns the values of an argument, from its column of the rows that were last taken."""
        if not sheet.has_items(index):
            return _widen(cells)
        items = self.take(ITEMS, sheet.elements[index], sheet.number, index)
        ends = self.take(ITEM_ENDS, "i8", sheet.number, index) // items.itemsize
        values: Iterable[object]
        if sheet.columns[index]["is_array"]:
            values = pieces(tuple(_widen(items).tolist()) if as_tuples else _widen(items), ends)
        elif (text := items.tobytes()).isascii():
            values = pieces(text.decode(), ends)
        else:
            values = map(_text_or_bytes, pieces(text, ends))
        return objects([*values, None], len(ends) + 1).take(cells)  # a cell of -1 is NULL

    def take_arguments(self, sheet: Sheet) -> Iterator[tuple[Any, ...]]:
        """Takes a sheet's rows under MESSAGES, and returns a tuple of Python values for each."""
        if not sheet.columns:
            return repeat(())
        names = [str(index) for index in range(len(sheet.columns))]
        rows = self.take(ROWS, sheet.row_type(names, has_place=False), sheet.number)
        columns = [self.decode(sheet, index, rows[name], as_tuples=True).tolist() for index, name in enumerate(names)]
        return repeat(()) if sheet.is_tapped else zip(*columns, strict=True)

    def take_text(self) -> str:
        """Takes the text under TEXT. As in a `Message`, no character can span two messages."""
        data, ends = self.take(BYTES, "u1").tobytes(), self.take(ENDS, "u4")
        if data.count(0) == len(ends):
            return data.decode(errors="replace").replace("\0", "")
        return "".join(piece.decode(errors="replace") for piece in pieces(data, ends, gap=1))
