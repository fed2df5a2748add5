"""Reads the flight recorder."""

import os
from ctypes import c_size_t, create_string_buffer

from ._library import call
from ._output import encode_path

MAX_INT = 2**31 - 1


def where(job: int | str | os.PathLike[str] | None = None, *, top: int | None = 10) -> str:
    """Returns the report of ``cuout where``: each warp's latest note, with the odd ones out first.

    ``job`` is a process id, the path of a notes file, or None for this process. A string of digits is a process id.
    ``top`` is the most rows in each list, or None for all. It waits for no kernel, so a watchdog thread can call it
    during a hang. Raises `Error` if another job has no notes file, or if the file cannot be read.
    """
    if top is not None and (isinstance(top, bool) or not isinstance(top, int)):
        raise TypeError(f"top must be an int or None, not {top!r}")
    if top is not None and top < 1:
        raise ValueError(f"top must be at least 1, or None for all rows, not {top}")
    if isinstance(job, int):
        if isinstance(job, bool) or not 0 < job <= MAX_INT:
            raise ValueError(f"{job} is not a process id")
        job = str(job)
    name, rows = None if job is None else encode_path(job), -1 if top is None else min(top, MAX_INT)
    capacity = 1 << 16
    while True:
        text = create_string_buffer(capacity)
        size = call("where", name, rows, text, c_size_t(capacity))
        if size < capacity:
            return text.value.decode()
        capacity = 2 * size  # a running job's next report can be longer
