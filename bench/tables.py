"""Measures how fast Python reads captures: `tables.py LIBCUOUT_BUILTIN COMMAND [SCALE...]`.

The files hold simulated frames of whole warps, so no GPU is needed. They are read from the page cache. A scale of 1 is
10 M messages and 1 M records, and the default is scales 1 and 10, which needs 12 GB of memory.
"""

import ctypes
import os
import statistics
import struct
import subprocess
import sys
import tempfile
import time
import zlib
from collections.abc import Callable
from pathlib import Path

import cuout
import numpy

START, MESSAGES, END = 1, 2, 5
RECORD_SITE, INFO = 64, 3
WARP, WARPS_IN_A_BLOCK = 32, 1250
ROW = numpy.dtype([("index", "u4"), ("block", "u4"), ("value", "f8")])
ENTRY = [("kind", "u4"), ("size", "u4"), ("site", "u4"), ("count", "u4"), ("rest", "V16")]
HEADER = [("ring", "V16"), ("lanes", "u4"), ("frame", "u4"), ("thread", "u4"), ("shape", "u4"), ("time", "u8")]
HEADER += [("launch", "u8"), ("block_x", "u4"), ("block_yz", "u4"), ("multiprocessor", "u4"), ("level", "u4")]


def write_capture(path: Path, count: int, *, records: bool = False) -> None:
    """Writes `count` messages or records, of a ROW each."""
    strings = "\0bench.cu\0flood\0\0\0" if records else "thread %u of block %u: %f\n\0bench.cu\0flood\0\0uud\0"
    site = struct.pack("<4I16xiI56s", 1, 64, 0, 0, 1, RECORD_SITE * records, strings.encode())
    frames = numpy.zeros(WARPS_IN_A_BLOCK, [*ENTRY, *HEADER, ("rows", ROW, WARP)])
    frames["kind"], frames["size"], frames["count"] = 2, frames.itemsize - 32, WARP
    frames["lanes"], frames["shape"], frames["level"] = 0xFFFFFFFF, 256 | 1 << 16, ROW.itemsize if records else INFO
    each = WARPS_IN_A_BLOCK * WARP
    with path.open("wb") as file:
        for number, kind in enumerate([START, *[MESSAGES] * (count // each), END]):
            first = max(number - 1, 0) * each
            index = numpy.arange(first, first + each).reshape(-1, WARP)
            frames["rows"]["index"], frames["rows"]["block"], frames["rows"]["value"] = index, index // 256, index / 7
            frames["thread"], frames["block_x"] = index[:, 0] % 256, index[:, 0] // 256
            body = site + frames.tobytes() if kind == MESSAGES else b""
            body += struct.pack("<4Q", 1, number, first, each * (kind == MESSAGES))
            header = struct.pack("<8sHHIIiI", b"\x89CUOUT\r\n", 2, kind, len(body), 1, -1, zlib.crc32(body))
            file.write(header + struct.pack("<I", zlib.crc32(header)) + body)


def seconds(work: Callable[[], object], runs: int = 3) -> float:
    """Returns the median time of `work`, without the time to free its result."""
    times = []
    for _ in range(runs):
        since = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - since)
        del result
    return statistics.median(times)


def peak_mib(work: Callable[[], object]) -> float:
    """Returns how far `work` raises the peak of a forked process's memory."""
    peaks = []
    for each in (lambda: None, work):
        if not (child := os.fork()):
            each()
            os._exit(0)
        peaks.append(os.wait4(child, 0)[2].ru_maxrss / 1024)
    return peaks[1] - peaks[0]


def row(name: str, ours: float, other: str, theirs: float, rest: str = "") -> None:
    print(f"{name:<38}{ours:9.4f} s   {other:<18}{theirs:9.4f} s {ours / theirs:6.2f}x   {rest}".rstrip(), flush=True)


def measure_messages(path: Path, command: str, millions: int) -> None:
    write_capture(path, millions * 1_000_000)
    assert int(cuout.table(path)["flood"]["arg0"][-1]) == millions * 1_000_000 - 1
    cat = seconds(lambda: subprocess.run([command, "cat", "-o", os.devnull, path], check=True))
    memory = f"{peak_mib(lambda: cuout.table(path)):.0f} MiB"
    row(f"cuout.table, {millions} M messages", seconds(lambda: cuout.table(path)), "cuout cat", cat, memory)
    if millions <= 10:
        read = seconds(lambda: sum(1 for _ in cuout.read(path)), runs=1)
        row(f"cuout.read, {millions} M messages", read, "cuout cat", cat)


def measure_records(path: Path, millions: int) -> None:
    write_capture(path, millions * 1_000_000, records=True)
    memory = f"{peak_mib(lambda: cuout.read_records(path, ROW)):.0f} MiB"
    assert int(cuout.read_records(path, ROW)["index"][-1]) == millions * 1_000_000 - 1
    kept: list[object] = []  # so that each run needs new memory, as a program's only read does
    ours = seconds(lambda: kept.append(cuout.read_records(path, ROW)), 7)
    plain = seconds(lambda: kept.append(path.read_bytes()), 7)
    kept.clear()
    again, plain_again = seconds(lambda: cuout.read_records(path, ROW), 15), seconds(path.read_bytes, 15)
    row(f"cuout.read_records, {millions} M of 16 bytes", ours, "reading the file", plain, memory)
    row("  again, once the last result is freed", again, "reading the file", plain_again)


def main() -> None:
    library, command, *scales = sys.argv[1:]
    ctypes.CDLL(library)  # the package then uses this copy
    with tempfile.TemporaryDirectory() as folder:
        for scale in map(int, scales or (1, 10)):
            measure_records(Path(folder, "records.cuout"), scale)
            measure_messages(Path(folder, "messages.cuout"), command, 10 * scale)


if __name__ == "__main__":
    main()
