"""Collects what kernels send with cuout_write, as NumPy arrays."""

from typing import TYPE_CHECKING, Any

from ._interceptor import wait_for_kernels
from ._library import ERR_LOST, call
from ._output import DEFAULT_BUDGET, Output, check_budget

if TYPE_CHECKING:
    import numpy
    from numpy.typing import DTypeLike, NDArray


def record_type(dtype: "DTypeLike") -> "numpy.dtype[Any]":
    """Returns `dtype` as a NumPy dtype. Raises ValueError if no record can have it."""
    import numpy

    checked = numpy.dtype(dtype)
    if not checked.itemsize or checked.hasobject:
        raise ValueError(f"the dtype is {checked}; a record needs one of a fixed size, with no Python objects")
    return checked


def make_array(data: bytes | bytearray, dtype: "numpy.dtype[Any]") -> "NDArray[Any]":
    import numpy

    return numpy.frombuffer(bytearray(data), dtype)


class Records(Output):
    """The records that kernels have sent to an output from `records`."""

    def __init__(self, dtype: "DTypeLike", budget: int) -> None:
        self._dtype = record_type(dtype)
        self._unread = b""
        super().__init__(None, record_bytes=self._dtype.itemsize, memory_bytes=check_budget(budget))

    def _finish(self) -> None:
        wait_for_kernels()
        with self._take_lock:
            self._unread = self._take()

    def _close_in_child(self) -> None:
        """Closes the library's output too, so that the library reports any record that the child sends to it."""
        self.closed = True
        call("close", self._pointer, allow=(ERR_LOST,))

    def read(self) -> "NDArray[Any]":
        """Returns the records that have arrived since the last read, as a NumPy array.

        It waits for no kernel, so it can be called while one runs. After the close, all the records have arrived.
        """
        with self._take_lock:
            data, self._unread = self._unread + (b"" if self.closed else self._take()), b""
        return make_array(data, self._dtype)


def records(dtype: "DTypeLike", *, budget: int = DEFAULT_BUDGET) -> Records:
    """Opens an output for records of ``dtype``, which kernels send to its `Records.handle` with ``cuout_write``.

    Close it with a with block or `Records.close`. ``budget`` caps the bytes that wait to be read; the default is 1 GiB.
    Records past the budget, records of another size and text are dropped, and the close warns with a `LossWarning`.
    Raises `ValueError` if ``dtype`` has no fixed size or holds Python objects.
    """
    return Records(dtype, budget)
