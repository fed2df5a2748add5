"""One call's text or record, as it is read from JSON Lines or from a capture file."""

import json
import re
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field, make_dataclass
from itertools import repeat
from operator import attrgetter
from typing import TYPE_CHECKING, Any

from ._columns import BYTES, ENDS, PLACE, PLACES, Reader, objects, pieces
from ._site import Site

if TYPE_CHECKING:
    from numpy.typing import NDArray

MESSAGES_AT_ONCE = 1024

_LEVELS = ("", "trace", "debug", "info", "warn", "error")
_UNKNOWN_PLACE = (-1, -1, -1)

# A quote inside a JSON string is escaped, so no text can pass for the field's ends.
_TEXT = re.compile(rb',"text":"(.*?)","args":\[')


@dataclass(frozen=True, slots=True)
class Message:
    """The text or record of one call, and its origin.

    Text that came through the tap has -1 for its device and 0 for its launch. Its block and thread are (-1, -1, -1),
    unless it is a failed assert, whose text names them.
    """

    text: str
    """The formatted text, or empty for a record. Bytes that are not UTF-8 become U+FFFD."""
    data: bytes
    """The bytes of a record, or empty for text."""
    kind: str
    """What made the message: "text", "assert", "check", "summary" (a count of messages held back) or "record"."""
    level: str
    """The level: "trace", "debug", "info", "warn" or "error". A printf is "info", and an assert is "error"."""
    file: str
    """The source file of the call, or empty for the built-in printf."""
    line: int
    """The source line of the call, or 0 for the built-in printf."""
    function: str
    """The function that made the call. For a rebound printf it is the kernel, and for a tapped one "unknown"."""
    rank: int | None
    """The rank of the process in its job, or None if it has none."""
    device: int
    """CUDA's ordinal of the device, or -1 for host code and the tap."""
    launch: int
    """The caller's ``%gridid``, which counts a context's launches, or 0 for the tap.

    It is negative for a launch from the device. It repeats across a graph's replays, unless cuout rebinds the built-in
    printf: then each earlier replay of the graph adds 1,000,000,000.
    """
    block: tuple[int, ...]
    """The caller's blockIdx, as (x, y, z). Each is -1 if it is unknown."""
    thread: tuple[int, ...]
    """The caller's threadIdx, as (x, y, z). Each is -1 if it is unknown. Host code's x numbers threads from 1."""
    time_ns: int
    """The time of the call (for the tap, of its arrival) in nanoseconds since 1970. It can be a few ms late."""
    device_time_ns: int = 0
    """The time of the call by the device's own clock, for exact intervals on one device. It is 0 for the tap."""
    format: str | None = field(default=None, compare=False)
    """The call's format. It is None for a record, and if `site` is None."""
    site: Site | None = field(default=None, compare=False)
    """The call, which is also its key in a `table`. It is None for a summary, the tap's text and a logger's line."""
    arguments: tuple[Any, ...] = field(default=(), compare=False)
    """The exact values that the call was given, whose types are `Site.types`.

    A number or a pointer is an int or a float, and an array is a tuple. A string is a str, or bytes if it is not UTF-8.
    A long double is a `numpy.longdouble`. A NULL string or array is None.
    """


# A frozen class sets each field through a call, which takes most of a read's time. So a message is made as this class,
# which has the same layout, and then changes its class.
_Unfrozen = make_dataclass("_Unfrozen", Message.__slots__, slots=True)


def extract_text(lines: bytes | bytearray) -> str:
    """Returns all the text of some JSON Lines, far faster than parsing each message would."""
    text: str = json.loads(b'"' + b"".join(_TEXT.findall(lines)) + b'"')
    return text


def parse_message(line: bytes | bytearray) -> Message:
    """Returns the message in one line of JSON Lines."""
    fields = json.loads(line)
    return Message(
        data=bytes.fromhex(fields.get("data", "")),
        rank=fields.get("rank"),
        device=-1 if fields["device"] is None else fields["device"],
        launch=fields["launch"] or 0,
        block=tuple(fields["block"] or _UNKNOWN_PLACE),
        thread=tuple(fields["thread"] or _UNKNOWN_PLACE),
        device_time_ns=fields["device_time_ns"] or 0,
        **{name: fields[name] for name in ("text", "kind", "level", "file", "line", "function", "time_ns")},
    )


def _take_bodies(reader: Reader, is_record: "NDArray[Any]") -> tuple[Iterable[str], Iterable[bytes]]:
    """Returns each message's text, and its data."""
    data, ends = reader.take(BYTES, "u1").tobytes(), reader.take(ENDS, "u4")
    if data.count(0) == len(ends) and not is_record.any():
        return data.decode(errors="replace").split("\0"), repeat(b"")
    bodies = list(zip(pieces(data, ends, gap=1), is_record.tolist(), strict=True))
    texts = ["" if is_data else body.decode(errors="replace") for body, is_data in bodies]
    return texts, [body if is_data else b"" for body, is_data in bodies]


def take_messages(reader: Reader) -> list[Message]:
    """Takes the messages that a reader has collected under MESSAGES."""
    import numpy

    places, all_sheets = reader.take(PLACES, PLACE), reader.sheets()
    numbers, chosen = numpy.unique(places["number"], return_inverse=True)
    sheets = [all_sheets[number] for number in numbers.tolist()]
    sites = [sheet.site for sheet in sheets]

    def by_site(values: Iterable[Any]) -> Any:
        return objects(values, len(sheets))[chosen].tolist()

    def triples(name: str) -> Iterable[tuple[int, ...]]:
        return zip(*(places[f"{name}_{axis}"].tolist() for axis in "xyz"), strict=True)

    own_sites = [None if sheet.is_tapped or sheet.site.kind == "summary" else sheet.site for sheet in sheets]
    texts, data = _take_bodies(reader, numpy.array([site.kind == "record" for site in sites], bool)[chosen])
    columns: dict[str, Iterable[Any]] = {
        "text": texts,
        "data": data,
        **{name: by_site(map(attrgetter(name), sites)) for name in ("kind", "file", "line", "function")},
        **{name: places[name].tolist() for name in ("device", "launch", "time_ns", "device_time_ns")},
        "level": objects(_LEVELS, len(_LEVELS))[places["level"]].tolist(),
        "rank": numpy.where(places["rank"] < 0, numpy.array(None), places["rank"]).tolist(),
        "block": triples("block"),
        "thread": triples("thread"),
        "format": by_site(None if site is None or site.kind == "record" else site.format for site in own_sites),
        "site": by_site(own_sites),
        "arguments": map(next, by_site(map(reader.take_arguments, sheets))),
    }
    messages: list[Message] = list(map(_Unfrozen, *(columns[name] for name in Message.__slots__)))
    deque(map(setattr, messages, repeat("__class__"), repeat(Message)), maxlen=0)
    return messages
