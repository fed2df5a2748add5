"""Writes the capture file that some warps' calls would give, as docs/capture.md specifies it."""

import struct
import zlib

START, MESSAGES, END = 1, 2, 5
SITE, FRAME = 1, 2
RECORD = 64
_CODES = {"i": "i", "u": "I", "l": "q", "m": "Q", "f": "f", "d": "d", "p": "Q"}
_WIDE = "noe"


def _padded(data, size):
    return data + bytes(-len(data) % size)


def _entry(kind, body, count=0, device=0):
    return struct.pack("<4IQIi", kind, len(body), 0, count, 1000, 1, device) + body


def _row(types, values, strings, first_chunk):
    """A value of bytes is sent as it is. Strings and arrays go to the end of `strings`."""
    chunks, rest = b"", b""
    for letter, value in zip(types, values, strict=True):
        if letter == "s" or letter.isupper():
            chunks += struct.pack("<QII", value is not None, len(value or b""), first_chunk + len(strings) // 16)
            strings += _padded(value or b"", 16)
        else:
            data = _padded(value, 4) if isinstance(value, bytes) else struct.pack("<" + _CODES[letter], value)
            rest = _padded(rest, 16 if letter in _WIDE else len(data)) + data
    return chunks + _padded(rest, 16)


class Job:
    def __init__(self, path):
        self.path, self._file = path, open(path, "wb", buffering=0)  # noqa: SIM115
        self._blocks = self._messages = 0
        self._block(START, b"")

    def _block(self, kind, body, messages=0):
        body += struct.pack("<4Q", 7, self._blocks, self._messages, messages)
        header = struct.pack("<8sHHIIiI", b"\x89CUOUT\r\n", 2, kind, len(body), 1, -1, zlib.crc32(body))
        self._file.write(header + struct.pack("<I", zlib.crc32(header)) + body)
        self._blocks += 1
        self._messages += messages

    def print(self, format, types, rows, *, file="", line=0, function="kernel", tapped=False, **place):
        """Sends one warp's call, with a row of values for each lane. With no file, it is the built-in printf's."""
        strings = (format, file, function, "", types)
        site = _padded(struct.pack("<iI", line, 0) + "".join(each + "\0" for each in strings).encode(), 16)
        chunks, text = len(_row(types, rows[0], bytearray(), 0)) // 16, bytearray()
        packed = [_row(types, values, text, 4 + chunks * len(rows)) for values in rows]
        body = _padded(b"".join(row[16 * i : 16 * i + 16] for i in range(chunks) for row in packed) + text, 64)
        x, y, z = place.get("block", (0, 0, 0))
        width, height = (0, 0) if tapped else place.get("shape", (1024, 1))
        who = place.get("lanes", (1 << len(rows)) - 1), 0, 32 * place.get("warp", 0), width | height << 16
        where = place.get("launch", 1), x, y | z << 16, 0xFFFFFFFF if tapped else 9
        header = struct.pack("<16x4IQq4I", *who, 500, *where, 3)
        frame = _entry(FRAME, header + body, len(rows), -1 if tapped else 0)
        self._block(MESSAGES, _entry(SITE, site) + frame, len(rows))

    def write(self, records, types=""):
        """Sends one warp's records."""
        rows = [_padded(record, 16) for record in records]
        body = _padded(b"".join(row[at : at + 16] for at in range(0, len(rows[0]), 16) for row in rows), 64)
        header = struct.pack("<16xI40xI", (1 << len(rows)) - 1, len(records[0]))
        site = _entry(SITE, _padded(struct.pack("<iI4x", 0, RECORD) + types.encode() + b"\0", 16))
        self._block(MESSAGES, site + _entry(FRAME, header + body, len(rows)), len(rows))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._block(END, b"")
        self._file.close()
