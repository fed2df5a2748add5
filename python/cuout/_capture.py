"""Collects kernels' text."""

from ._interceptor import Interceptor, wait_for_kernels
from ._library import JSONL
from ._message import Message, extract_text, parse_message
from ._output import DEFAULT_BUDGET, check_budget


class Capture(Interceptor):
    """The text that a `capture` has collected, which can be read during the with block and after it."""

    def __init__(self, lossless: bool, budget: int) -> None:
        self._lines = bytearray()
        self._messages: list[Message] = []
        self._parsed = 0
        super().__init__(None, lossless, format=JSONL, memory_bytes=check_budget(budget))

    def _collect(self) -> None:
        """Appends the JSON Lines that have arrived. Waits for no kernel."""
        with self._take_lock:
            if not self.closed:
                self._lines += self._take()

    def _finish(self) -> None:
        super()._finish()
        self._collect()

    def _update(self) -> None:
        """Waits for launched work and collects its text, unless the output is closed."""
        if not self.closed:
            wait_for_kernels()
            self._collect()

    @property
    def text(self) -> str:
        """All the text so far. While the output is open, reading it waits for launched work.

        Each read decodes all the text again, so keep the result rather than reading it in a loop. Bytes that are not
        UTF-8 become U+FFFD.
        """
        self._update()
        with self._take_lock:
            return extract_text(self._lines)

    @property
    def messages(self) -> list[Message]:
        """A `Message` for each call so far. While the output is open, reading it waits for launched work."""
        self._update()
        with self._take_lock:
            self._messages += map(parse_message, self._lines[self._parsed :].splitlines())
            self._parsed = len(self._lines)
        return self._messages


def capture(*, lossless: bool = False, budget: int = DEFAULT_BUDGET) -> Capture:
    """Starts collecting what kernels print, until the end of the with block or `Capture.close`.

    It takes the built-in printf and assert from every thread of the process, and what cuout's own sites send to the
    default output. If blocks overlap, the latest one gets the text. It waits for launched work as it begins and ends,
    so do not use it inside a CUDA stream capture, such as ``torch.cuda.graph``. Raises `Error` if cuout cannot start.

    By default it takes the driver's own text through the tap. The driver can drop lines once it has buffered 33,792 of
    them between waits, and no warning or count shows that loss.

    With ``lossless=True`` it rebinds code that is loaded from now on, which avoids the driver's buffer, and stops
    profilers from working for the rest of the process. Code that is loaded already, or cannot be rebound, still uses
    the tap: `Capture.lossless` tells whether any text did.

    ``budget`` caps the bytes that wait to be read, of which a line takes about 250. The default is 1 GiB. Past it,
    messages are dropped, and the close warns with a `LossWarning`.
    """
    return Capture(lossless, budget)
