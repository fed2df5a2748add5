"""Collects kernels' text."""

from collections.abc import Callable, Iterable
from itertools import chain
from typing import TypeVar

from ._columns import MESSAGES, TEXT, Reader
from ._filters import Filters, Place
from ._interceptor import Interceptor, wait_for_kernels
from ._library import CAPTURE
from ._message import MESSAGES_AT_ONCE, Message, take_messages
from ._output import DEFAULT_BUDGET, check_budget

_PIECE_BYTES = 1 << 20  # a reader copies a piece

_Part = TypeVar("_Part")


class Capture(Interceptor):
    """The text that a `capture` has collected, which can be read during the with block and after it."""

    def __init__(self, lossless: bool, budget: int, filters: Filters | None = None) -> None:
        self._blocks: list[bytes] = []
        self._readers: dict[int, Reader] = {}
        self._read_to = {TEXT: 0, MESSAGES: 0}
        self._text = ""
        self._messages: list[Message] = []
        super().__init__(None, lossless, filters or Filters(), format=CAPTURE, memory_bytes=check_budget(budget))

    def _collect(self) -> None:
        """Appends the blocks that have arrived. Waits for no kernel."""
        with self._take_lock:
            if not self.closed:
                taken = self._take()
                self._blocks += [taken[at : at + _PIECE_BYTES] for at in range(0, len(taken), _PIECE_BYTES)]

    def _finish(self) -> None:
        super()._finish()
        self._collect()

    def _update(self) -> None:
        """Waits for launched work and collects its text, unless the output is closed."""
        if not self.closed:
            wait_for_kernels()
            self._collect()
            self._issue_warnings()

    def _blocks_so_far(self) -> list[bytes]:
        """Returns a capture file's blocks of messages, in pieces. Waits for launched work while the output is open."""
        self._update()
        with self._take_lock:
            return self._blocks.copy()

    def _read_new(self, mode: int, take: Callable[[Reader], _Part]) -> list[_Part]:
        """Returns what `take` makes of the blocks that are new to `mode`. After an exception they are still new."""
        reader, start = self._readers.pop(mode, None), self._read_to[mode]
        if start == len(self._blocks):
            parts = []
        else:
            reader = reader or Reader(None, mode)
            parts = [take(reader) for _ in reader.read(self._blocks[start:], MESSAGES_AT_ONCE)]
        self._read_to[mode] = len(self._blocks)
        if reader and not self.closed:
            self._readers[mode] = reader
        return parts

    @property
    def text(self) -> str:
        """All the text so far. While the output is open, reading it waits for launched work.

        Each read formats only the messages that are new. Bytes that are not UTF-8 become U+FFFD.
        """
        self._update()
        with self._take_lock:
            new = "".join(self._read_new(TEXT, Reader.take_text))
            text, self._text = self._text, ""  # Python extends a string in place if nothing else refers to it
            try:
                text += new
            finally:
                self._text = text
            return text

    @property
    def messages(self) -> list[Message]:
        """A `Message` for each call so far. While the output is open, reading it waits for launched work."""
        self._update()
        with self._take_lock:
            self._messages += chain.from_iterable(self._read_new(MESSAGES, take_messages))
        return self._messages


def capture(
    *,
    lossless: bool = False,
    budget: int = DEFAULT_BUDGET,
    kernel: str | Iterable[str] | None = None,
    block: Place | None = None,
    thread: Place | None = None,
    level: str | int | None = None,
    limit: str | int | None = None,
) -> Capture:
    """Starts collecting what kernels print, until the end of the with block or `Capture.close`.

    It takes the built-in printf and assert from every thread of the process, and what cuout's own sites send to the
    default output. If blocks overlap, the latest one gets the text. It waits for launched work as it begins and ends,
    except in a CUDA stream capture, such as ``torch.cuda.graph``. Raises `Error` if cuout cannot start.

    By default it takes the driver's own text through the tap, and enlarges the driver's buffer to 264 MiB where no
    kernel has printed yet. The driver drops lines once that buffer is full, and nothing can count them. So a read or
    the close warns with a `LossWarning` if enough has come to make that possible.

    With ``lossless=True`` it rebinds code that is loaded from now on, which avoids the driver's buffer, and stops
    profilers from working for the rest of the process. Code that is loaded already, or cannot be rebound, still uses
    the tap: `Capture.lossless` tells whether any text did. Under ``cuout run``, every capture has rebinding for all
    code, and profilers work.

    ``budget`` caps the bytes that wait to be read, of which a short line takes from 20 to 200. The default is 1 GiB.
    Past it, messages are dropped, and the close warns with a `LossWarning`.

    The filters take the strings that ``cuout run``'s options do, and raise `ValueError` or `TypeError` for a bad value.
    Text from the tap passes the first three, with a `RuntimeWarning`.

    - ``kernel`` is a glob or several, and implies ``lossless=True``.
    - ``block`` and ``thread`` also take an int, a range, or a tuple of those for x, y and z, where None is any index.
    - ``level`` is the lowest to keep, and also takes `logging`'s levels.
    - ``limit`` is the number of messages from each site, and also takes an int.
    """
    return Capture(lossless, budget, Filters(kernel, block, thread, level, limit))
