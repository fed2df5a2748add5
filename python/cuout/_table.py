"""Gives each site's messages as columns."""

import os
from collections import Counter, defaultdict
from typing import TYPE_CHECKING, Any

from ._capture import Capture
from ._columns import COLUMNS, PLACE, ROWS, Reader, Sheet
from ._output import encode_path
from ._site import Site, full_name, named, short_names

if TYPE_CHECKING:
    from numpy.typing import NDArray

_LISTED = 10
_BATCH = 1 << 22  # messages in one read, which ends with a wait for the library's threads


class Table(dict[Site, "NDArray[Any]"]):
    """A dict from each `Site` to its messages, which also finds a site by its short names."""

    def _find(self, key: object) -> list[Site]:
        if isinstance(key, Site):
            return [site for site in self if vars(site) == vars(key)]
        return [site for site in self if isinstance(key, str) and {key, key.strip()} & short_names(site)]

    def __missing__(self, key: object) -> "NDArray[Any]":
        if len(found := self._find(key)) == 1:
            return self[found[0]]
        sites = found or list(self)
        listed = "; ".join(sites[:_LISTED]) + (f"; and {len(sites) - _LISTED} more" if len(sites) > _LISTED else "")
        problem = f"{len(found)} sites match {key!r}" if found else f"no site matches {key!r}; the table has"
        raise KeyError(f"{problem}: {listed or 'no messages'}")

    def __contains__(self, key: object) -> bool:
        return super().__contains__(key) or len(self._find(key)) == 1

    def get(self, key: Any, default: Any = None) -> Any:
        """Returns ``self[key]``, or ``default`` unless exactly one site matches."""
        return self[key] if key in self else default  # noqa: SIM401


def _column_names(sheet: Sheet) -> list[str]:
    taken = [name for name, _ in PLACE]
    for index, own in enumerate(sheet.site.names):
        name = "text" if sheet.is_tapped and not index else own or f"arg{index}"
        while name in taken:
            name += "_"
        taken.append(name)
    return taken[len(PLACE) :]


def _take_rows(reader: Reader, sheet: Sheet) -> "NDArray[Any]":
    import numpy

    names = _column_names(sheet)
    rows = reader.take(ROWS, sheet.row_type(names, has_place=True), sheet.number)
    columns = {name: rows[name] for name, _ in PLACE}
    columns |= {name: reader.decode(sheet, index, rows[name]) for index, name in enumerate(names)}
    if not any(column.dtype.hasobject for column in columns.values()):
        return rows
    result = numpy.zeros(len(rows), [(name, column.dtype) for name, column in columns.items()])
    for start in range(0, len(rows), step := 1 << 12):  # each stretch of rows stays in the cache for all its columns
        stretch = result[start : start + step]
        for name, column in columns.items():
            stretch[name] = column[start : start + step]
    return result


def _distinct(sites: list[Site]) -> list[Site]:
    counts = Counter(sites)
    seen: defaultdict[str, int] = defaultdict(int)
    keys = []
    for site in sites:
        name = site if counts[site] == 1 else full_name(site)
        seen[name] += 1
        keys.append(named(site, name if seen[name] == 1 else f"{name} #{seen[name]}"))
    return keys


def locate(source: str | os.PathLike[str] | Capture) -> tuple[bytes | None, list[bytes]]:
    """Returns a file's path and no blocks, or None and the blocks that a capture has so far."""
    if isinstance(source, Capture):
        return None, source._blocks_so_far()
    if not isinstance(source, str | bytes | os.PathLike):
        raise TypeError(f"the source is a {type(source).__name__}; it takes a capture file's path or a cuout.capture()")
    return encode_path(source), []


def read_table(path: bytes | None, blocks: list[bytes], prefix: bytes | None = None, *, warns: bool = True) -> Table:
    """As `table`, with only the messages whose format, or whose text from the tap, starts with `prefix`."""
    reader = Reader(path, COLUMNS, prefix=prefix)
    try:
        for _ in reader.read(blocks, _BATCH, warns=warns):
            pass
        sheets = reader.sheets()
        keys = _distinct([sheet.site for sheet in sheets])
        return Table(zip(keys, (_take_rows(reader, sheet) for sheet in sheets), strict=True))
    finally:
        reader.close()


def table(source: str | os.PathLike[str] | Capture) -> dict[Any, "NDArray[Any]"]:
    """Returns each `Site`'s messages as a structured NumPy array, which ``pandas.DataFrame`` takes as it is.

    ``source`` is the path of a capture file, which can still be growing, or a `Capture`, which can be open. Nothing is
    formatted, so the values are exact. Records and the summaries of limits are left out.

    The dict has its sites in the order of their first messages. It also finds one by any of these that no other has:
    ``"solve.cu:41"``, its format, or its function or kernel. Otherwise the `KeyError` lists the sites.

    The first columns are ``number`` (the message's place among all of the source's), ``time_ns``, ``device_time_ns``,
    ``launch``, ``block_x`` to ``block_z``, ``thread_x`` to ``thread_z``, ``rank``, ``multiprocessor``, ``device`` and
    ``level`` (1 for trace to 5 for error). An index that is not known is -1. Then each argument has a column of its own
    type, which is named after its member or expression, or else ``arg0``, ``arg1`` and so on.

    A bfloat16 or an fp8 becomes the float32 of the same value, and a pointer a uint64. A 128-bit integer is a Python
    int, an array is a NumPy array, and a string is a str, or bytes if it is not UTF-8. A NULL string or array is None.
    Text from the tap has no arguments, and only a column ``text``.

    For a file it warns and raises as `read` does. For an open capture it waits for launched work.
    """
    return read_table(*locate(source))
