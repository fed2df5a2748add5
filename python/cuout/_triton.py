"""Rebuilds the tensors that Triton's ``tl.device_print`` has printed, from a table of its printf calls.

Each thread of a program calls printf for each element that it holds, with the program's id, the element's index and its
value. If the tensor is smaller than the program, several threads hold one element. Every thread makes as many calls as
any other, so the n-th call of each thread belongs to the same tensor.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from ._library import LossWarning
from ._output import warn
from ._site import Site

if TYPE_CHECKING:
    from numpy.typing import NDArray

TRITON_PREFIX = b"pid ("

_HEAD = r"pid \(%[ui], %[ui], %[ui]\) idx \((?P<index>(?:%\d*[ui](?:, )?)*)\)"
_VALUE = r"%(?:ll)?[ui]|%[fap]|0x%0(?P<digits>\d+)(?:ll)?x"
_FORMAT = re.compile(rf"{_HEAD}(?P<name>(?:[^%]|%%)*?)(?:\(operand (?P<operand>\d+)\) )?(?:{_VALUE})\n")
_TAPPED = re.compile(r"pid \(\d+, \d+, \d+\) idx \(")
_TYPES = frozenset(("int32", "uint32", "int64", "uint64", "float64", "pointer"))

_LAUNCH = ("rank", "device", "launch")
_PROGRAM = (*_LAUNCH, "arg2", "arg1", "arg0")
_THREAD = ("block_z", "block_y", "block_x", "thread_z", "thread_y", "thread_x")
_WARP = 32


class _Print(NamedTuple):
    """One operand of a device_print."""

    name: str
    widths: list[int]  # for each dimension, the digits that its index is padded to
    hex_digits: int | None


def _parse(site: Site) -> _Print | None:
    if not (match := _FORMAT.fullmatch(site.format)):
        return None
    widths = [int(width or 0) for width in re.findall(r"%(\d*)", match["index"])]
    if any(site.names) or len(site.types) != len(widths) + 4 or not _TYPES.issuperset(site.types):
        return None
    name = match["name"].replace("%%", "%").removeprefix(" ").removesuffix(": ")
    return _Print(
        f"{name}[{match['operand']}]" if match["operand"] else name,
        widths,
        int(match["digits"]) if match["digits"] else None,
    )


def _starts(rows: "NDArray[Any]", names: tuple[str, ...]) -> "NDArray[Any]":
    """Returns, for each row, whether it differs from the one before it in any of `names`."""
    import numpy

    differs = numpy.zeros(len(rows), bool)
    differs[:1] = True
    for name in names:
        differs[1:] |= rows[name][1:] != rows[name][:-1]
    return differs


def _call_size(indices: list[int], start: int) -> int:
    """Returns how many of one thread's elements, from `start` on, are of one tensor.

    A thread holds a power of two of them, and each doubling repeats the indices so far with some more bits flipped. So
    a tensor ends at its last doubling that gives new indices: repeats after that are the calls of a loop.
    """
    size = best = 1
    held = {indices[start]}
    while start + 2 * size <= len(indices):
        earlier, later = indices[start : start + size], indices[start + size : start + 2 * size]
        flipped = earlier[0] ^ later[0]
        if any(a ^ b != flipped for a, b in zip(earlier, later, strict=True)) or (flipped and later[0] in held):
            break
        size *= 2
        if flipped:
            best = size
            held.update(later)
    return best


def _call_sizes(indices: list[int]) -> Iterator[int]:
    start = 0
    while start < len(indices):
        size = _call_size(indices, start)
        call = indices[start : start + size]
        repeats = 1
        while indices[start + repeats * size : start + (repeats + 1) * size] == call:
            repeats += 1
        for _ in range(max(repeats - 1, 1)):  # the last of several can be the beginning of a larger tensor
            yield size
            start += size


def _rebuild(index: "NDArray[Any]", values: "NDArray[Any]", widths: list[int]) -> "NDArray[Any] | None":
    """Returns the tensor with `values` at `index`, which has a row for each dimension, or None if it is not whole."""
    import numpy

    shape = [int(highest) + 1 for highest in index.max(axis=1, initial=0)]
    size = math.prod(shape)
    if size > len(values) or size & (size - 1) or widths != [math.ceil(math.log10(length)) for length in shape]:
        return None
    places = numpy.ravel_multi_index(tuple(index), shape) if shape else numpy.zeros(len(values), int)
    sources = numpy.full(size, -1)
    sources[places[::-1]] = numpy.arange(len(places))[::-1]  # the lowest thread's copy wins
    return values[sources].reshape(shape) if sources.min() >= 0 else None


def _values(rows: "NDArray[Any]", call: _Print) -> "NDArray[Any]":
    """With hex=True, Triton's format tells an integer's width and not its sign. Zero digits are a bool's."""
    values = rows[f"arg{3 + len(call.widths)}"]
    return values if call.hex_digits not in (0, 2, 4) else values.astype({0: "?", 2: "u1", 4: "u2"}[call.hex_digits])


def _tensors(rows: "NDArray[Any]", call: _Print) -> Iterator[tuple[Any, "NDArray[Any] | None"]]:
    """Yields each tensor of one site with one of its rows. None stands for a tensor that is not whole."""
    import numpy

    rows = rows[numpy.lexsort([rows[name] for name in reversed(_PROGRAM + _THREAD)])]
    values, dimensions = _values(rows, call), len(call.widths)
    index = numpy.array([rows[f"arg{3 + i}"] for i in range(dimensions)], "u4").reshape(dimensions, len(rows))
    bits = [int(highest).bit_length() for highest in index.max(axis=1)]
    flat = sum((index[i].astype("u8") << sum(bits[:i]) for i in range(dimensions)), numpy.zeros(len(rows), "u8"))
    threads = numpy.append(numpy.flatnonzero(_starts(rows, _PROGRAM + _THREAD)), len(rows))
    programs = [*numpy.flatnonzero(_starts(rows, _PROGRAM)[threads[:-1]]).tolist(), len(threads) - 1]
    for first, end in zip(programs, programs[1:], strict=False):  # noqa: RUF007
        starts, counts = threads[first:end, None], numpy.diff(threads[first : end + 1])
        lowest, done = int(starts[0, 0]), 0
        most = 0 if len(counts) % _WARP else counts.min()
        for size in _call_sizes(flat[lowest : lowest + counts[0]].tolist()):
            if done + size > most:
                break
            chosen = (starts + numpy.arange(done, done + size)).ravel()
            yield rows[lowest + done], _rebuild(index[:, chosen], values[chosen], call.widths)
            done += size
        if done < counts.max():
            yield rows[lowest], None


def _warn_of_the_tap(table: Mapping[Site, "NDArray[Any]"]) -> None:
    texts = (rows["text"] for site, rows in table.items() if not site.format and "text" in (rows.dtype.names or ()))
    if any(isinstance(text, str) and _TAPPED.match(text) for column in texts for text in column):
        warn(
            LossWarning(
                "cuout: tl.device_print came through the tap, which has only rounded decimals and no thread, so its "
                "arrays are left out. To get them exactly, use cuout.capture(lossless=True) or redirect(..., "
                "lossless=True) before the kernel's first run, or start Python with `cuout run`"
            )
        )


def triton_arrays(table: Mapping[Site, "NDArray[Any]"]) -> dict[str, list["NDArray[Any]"]]:
    """Returns the arrays of each name, by launch, then by program id with x changing fastest, and then by call."""
    _warn_of_the_tap(table)
    found: defaultdict[str, list[tuple[tuple[int, ...], NDArray[Any]]]] = defaultdict(list)
    broken: Counter[str] = Counter()
    launches: dict[tuple[int, ...], int] = {}  # the first message seen of each: a graph's replays have higher numbers
    for site, rows in table.items():
        if not (call := _parse(site)):
            if re.match(_HEAD, site.format):
                warn(LossWarning(f"cuout: cannot read the tl.device_print of {site!r}; does its name have a % sign?"))
            continue
        for row, tensor in _tensors(rows, call):
            if tensor is None:
                broken[call.name] += 1
                continue
            key = tuple(int(row[name]) for name in (*_PROGRAM, "number"))
            launches[key[:3]] = min(key[-1], launches.get(key[:3], key[-1]))
            found[call.name].append((key, tensor))
    for name, count in broken.items():
        warn(
            LossWarning(
                f"cuout: left out {count} or more arrays of tl.device_print({name!r}), which lack some threads' calls: "
                "a filter or a limit held those back, they were lost, or the kernel did not finish"
            )
        )
    return {
        name: [tensor for _, tensor in sorted(each, key=lambda pair: (launches[pair[0][:3]], pair[0][3:]))]
        for name, each in found.items()
    }
