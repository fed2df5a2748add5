"""One call's text or record, as it is read from JSON Lines or from a capture file."""

import ctypes
import json
import re
from dataclasses import dataclass

from ._library import RawMessage

_LEVELS = ("", "trace", "debug", "info", "warn", "error")
_KINDS = ("text", "assert", "check", "summary", "record")
_UNKNOWN_INDEX = 0xFFFFFFFF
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


def copy_message(raw: RawMessage) -> Message:
    """Returns a copy of a cuout_message, which outlasts the library's own."""
    body = ctypes.string_at(raw.bytes, raw.size)
    is_record = _KINDS[raw.kind] == "record"
    is_tapped, has_place = raw.multiprocessor == _UNKNOWN_INDEX, raw.block[0] != _UNKNOWN_INDEX
    return Message(
        text="" if is_record else body.decode(errors="replace"),
        data=body if is_record else b"",
        kind=_KINDS[raw.kind],
        level=_LEVELS[raw.level],
        file=raw.file.decode(errors="replace"),
        line=raw.line,
        function=raw.function.decode(errors="replace"),
        rank=raw.rank if raw.rank >= 0 else None,
        device=-1 if is_tapped else raw.device,
        launch=0 if is_tapped else raw.launch,
        block=tuple(raw.block) if has_place else _UNKNOWN_PLACE,
        thread=tuple(raw.thread) if has_place else _UNKNOWN_PLACE,
        time_ns=raw.time_ns,
        device_time_ns=0 if is_tapped else raw.device_time_ns,
    )
