"""Wraps an output of the C library. Python reads only memory outputs, which never make a kernel wait for it."""

import os
import sys
import threading
import warnings
import weakref
from ctypes import byref, c_char, c_size_t, c_ulonglong, c_void_p, sizeof
from types import TracebackType
from typing import TYPE_CHECKING, Any, TypeVar

from ._attach import call_attach
from ._driver import in_stream_capture
from ._library import (
    CAPTURE,
    ERR_CUDA,
    ERR_LOST,
    ERR_UNATTACHED,
    Error,
    LossWarning,
    Options,
    Stats,
    call,
    last_error,
    skipping_waits,
)

if TYPE_CHECKING:
    import numpy

DEFAULT_BUDGET = 1 << 30

_Self = TypeVar("_Self", bound="Output")


def encode_path(path: str | os.PathLike[str]) -> bytes:
    encoded = os.fsencode(path)
    if b"\0" in encoded:
        raise ValueError(f"the path {path!r} has a NUL in it")
    return encoded


def check_budget(budget: int) -> int:
    if not 0 < budget < 1 << 63:
        raise ValueError(f"the budget is {budget}; it takes a number of bytes, from 1 on")
    return budget


def warn(warning: Warning) -> None:
    """Issues a warning that names the nearest calling line outside this package."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(warning, stacklevel=level)


def warn_of_loss(text: str) -> None:
    warn(LossWarning(text))


def describe_unattached(error: Error, *, is_earlier: bool = False) -> str:
    """Returns the text of a CUOUT_ERR_UNATTACHED, with Python's remedy in place of C's."""
    when = ", before this output was opened" if is_earlier else ""
    return (
        f"{str(error).partition(';')[0]}{when}. Before launching, call cuout.attach() for an extension, or "
        "cuout.attach(kernel) for code that is compiled at run time"
    )


class Output:
    """An output to `path`, or to memory if that is None. It is open until `close`, or the end of a with block."""

    def __init__(self, path: bytes | None, **options: Any) -> None:
        self._pointer = c_void_p()
        self._taken = 0
        self._discarded = 0  # by Python, after the library had delivered them
        self._has_unattached = False
        self._warnings: dict[str, Warning] = {}  # by cause, until they are issued
        self._make_locks()
        self.closed = False
        """True once the output is closed. In a forked child, every inherited output counts as closed."""
        self.dropped = 0
        """How many messages and records cuout dropped or refused. It is 0 until the close.

        Lines that the driver drops before the tap, and calls of code that is not attached, are not counted.
        """
        chosen = byref(Options(sizeof(Options), **options))
        if path is None:
            call(
                "detail_open_blocks" if options.get("format") == CAPTURE else "open_memory",
                byref(self._pointer),
                chosen,
            )
        else:
            call("open_path", byref(self._pointer), path, chosen)
        _outputs.add(self)

    def _make_locks(self) -> None:
        self._close_lock = threading.Lock()
        self._take_lock = threading.RLock()  # held until taken bytes are stored; never across a wait for kernels

    def _close_in_child(self) -> None:
        """Closes a forked child's copy of the output, which nobody would read."""

    @property
    def handle(self) -> "numpy.uint64":
        """The output's ``cuout_handle`` for the current device, to pass to a kernel as an argument.

        Reading it attaches the device. Raises `Error` if no device is in use yet, or the output is closed.
        """
        import numpy  # here, since pytest imports this package in every project that has it installed

        call_attach("attach")
        bits = c_ulonglong()
        call("get_handle", self._pointer, byref(bits))
        return numpy.uint64(bits.value)

    def _stats(self) -> Stats:
        stats = Stats(sizeof(Stats))
        call("get_stats", self._pointer, byref(stats))
        return stats

    def _count_lost(self) -> int:
        stats = self._stats()
        return int(stats.dropped + stats.refused + self._discarded)

    def _has_unread(self) -> bool:
        """Returns whether messages have arrived since the last take. Unlike a take, it wakes no library thread."""
        return bool(self._stats().delivered != self._taken)

    def _take(self) -> bytes:
        """Returns and clears a memory output's new bytes. The caller holds `_take_lock`. Waits for no kernel."""
        start, size = c_void_p(), c_size_t()
        self._taken = self._stats().delivered
        call("memory_view", self._pointer, byref(start), byref(size))
        taken = bytes((c_char * size.value).from_address(start.value or 0))
        call("memory_clear", self._pointer)
        return taken

    def _queue_warning(self, cause: str, warning: Warning) -> None:
        """Keeps a warning for the next read or close. Issued at once, it could raise in the middle of a switch."""
        self._warnings.setdefault(cause, warning)

    def _note_unattached(self, error: Error) -> None:
        self._has_unattached = True
        self._queue_warning("unattached", LossWarning(describe_unattached(error)))

    def _take_warnings(self) -> list[Warning]:
        taken, self._warnings = self._warnings, {}
        return list(taken.values())

    def _issue_warnings(self) -> None:
        for warning in self._take_warnings():
            warn(warning)

    def _finish(self) -> None:
        """Prepares for the close: a subclass waits for launched work here, and takes the remaining bytes."""

    def close(self) -> None:
        """Waits for launched work, and closes the output. A second close does nothing.

        Warns with a `LossWarning` if messages were dropped, the driver may have dropped lines, or a cuout site has
        printed without being attached. Raises `Error` if a file failed or a ring was overwritten. A kernel's fault is
        left for the framework to raise. In a CUDA stream capture it does not wait.
        """
        with self._close_lock:
            if self.closed:
                return
            try:
                self._finish()
            finally:
                with self._take_lock:
                    self.dropped = self._count_lost()
                    self.closed = True
                with skipping_waits(in_stream_capture()):
                    status = call("close", self._pointer, allow=(ERR_LOST, ERR_UNATTACHED, ERR_CUDA))
        if status == ERR_LOST:
            self._queue_warning("dropped", LossWarning(str(last_error(status))))
        elif status == ERR_UNATTACHED:
            self._note_unattached(last_error(status))
        self._issue_warnings()

    def __enter__(self: _Self) -> _Self:
        if self.closed:
            raise ValueError("the output is closed; each with block needs a new one")
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.close()


_outputs: weakref.WeakSet[Output] = weakref.WeakSet()


def _after_fork() -> None:
    for each in _outputs:
        each._make_locks()
        if not each.closed:
            each._close_in_child()


os.register_at_fork(after_in_child=_after_fork)
