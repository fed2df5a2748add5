"""Decides which output gets the process's kernel text: the latest one to be opened, until it is closed."""

import atexit
import contextlib
import os
import threading
from ctypes import byref, c_void_p, sizeof

from ._library import ERR_HANDLE, ERR_NO_GPU, TAP_ONLY, BuiltinInfo, call
from ._output import Output

_lock = threading.RLock()
_stack: list["Interceptor"] = []
_original_default = c_void_p()


def wait_for_kernels() -> None:
    """Waits for launched work on every device in use, and flushes every output."""
    call("sync_builtin")


def _tapped() -> int:
    """Returns how many lines have come through the tap since the process began."""
    info = BuiltinInfo(sizeof(BuiltinInfo))
    call("get_builtin_info", byref(info))
    return int(info.tapped)


class Interceptor(Output):
    """An output that gets the built-in printf and assert, and what cuout's own sites send to the default output."""

    def __init__(self, path: bytes | None, rebinds: bool, **options: int) -> None:
        super().__init__(path, **options)
        self._flags = 0 if rebinds else TAP_ONLY
        self._tapped = 0
        try:
            with _lock:
                wait_for_kernels()  # earlier kernels' text belongs to the previous output
                if _stack:
                    _stack[-1]._deactivate()
                else:
                    call("get_default", byref(_original_default))
                _stack.append(self)
                self._activate()
        except BaseException:
            with contextlib.suppress(Exception):
                Interceptor._finish(self)
            call("close", self._pointer)
            raise

    def _activate(self) -> None:
        """Makes this output the one that gets the text, and starts counting its tapped lines."""
        self._tapped -= _tapped()
        call("capture_builtin", self._pointer, self._flags, allow=(ERR_NO_GPU,))  # no driver means no printf
        call("set_default", self._pointer)

    def _deactivate(self) -> None:
        """Stops counting this output's tapped lines."""
        self._tapped += _tapped()

    def _finish(self) -> None:
        with _lock:
            try:
                wait_for_kernels()
            finally:
                was_latest = _stack[-1] is self
                _stack.remove(self)
                if was_latest:
                    self._deactivate()
                    _restore_previous()

    def _close_in_child(self) -> None:
        self.closed = True

    def _at_exit(self) -> None:
        """Lets a subclass deliver the text that has arrived, as the process exits."""

    @property
    def lossless(self) -> bool:
        """True if cuout dropped no message and no line came through the tap, where the driver can drop lines unseen.

        While the output is open, reading it waits for launched work. It does not cover cuout sites in a module that was
        never attached, such as a CuPy RawKernel: unless they print to `handle`, their text is lost and this stays true.
        """
        if self.closed:
            return not self._tapped and not self.dropped
        wait_for_kernels()
        with _lock:
            return not (self._tapped + (_tapped() if _stack[-1] is self else 0) or self._count_lost())


def _restore_previous() -> None:
    """Sends the text to the latest output that is still open, or else to where it went before the first."""
    if _stack:
        _stack[-1]._activate()
    else:
        call("release_builtin")
        if call("set_default", _original_default, allow=(ERR_HANDLE,)):  # its owner has closed it
            call("set_default", None)


@atexit.register
def _flush_at_exit() -> None:
    """Delivers the text that has arrived, while Python can still run. As in C, exit waits for no hung kernel."""
    for each in reversed(_stack):
        each._at_exit()


def _after_fork() -> None:
    """Sends a forked child's text to where it would have gone anyway, since only the parent reads the open outputs."""
    global _lock
    _lock = threading.RLock()
    if _stack:
        _stack.clear()
        _restore_previous()


os.register_at_fork(after_in_child=_after_fork)
