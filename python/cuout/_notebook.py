"""The IPython extension, which puts kernels' text in the cell that launched them."""

import contextlib
import sys
import threading
from typing import Any

from ._message import text_of
from ._output import BUDGET
from ._pump import Pump
from ._takeover import wait_for_kernels

_BYTES_PER_LINE = 200  # that the cap allows on average, so that long lines cannot freeze a page either


class _Cells:
    """The tap cannot tell launches apart. So a cell ends only when its kernels have, and has all text until then."""

    def __init__(self, shell: Any) -> None:
        self.kernel = getattr(shell, "kernel", None)  # a terminal has none
        self.cap = 1000
        self.hidden = self.told = 0  # messages, over all cells
        self.idle = threading.Event()
        self.idle.set()
        self.open_cell()
        self.pump = Pump(self.deliver, False, BUDGET)

    def open_cell(self) -> None:
        self.parent = self.kernel and self.kernel.get_parent()
        self.lines = self.characters = 0
        self.is_full = False

    def show(self, text: str, name: str = "stdout") -> None:
        """Jupyter's sys.stdout would choose the cell by the thread."""
        with contextlib.suppress(Exception):  # the cell can have put anything there
            sys.stdout.flush()
        if self.kernel:
            self.kernel.session.send(
                self.kernel.iopub_socket, "stream", {"name": name, "text": text}, parent=self.parent
            )
        else:
            print(text, end="", file=getattr(sys, name), flush=True)

    def deliver(self, lines: bytes) -> None:
        shown, at = [], 0
        while at < len(lines) and self.lines < self.cap and not self.is_full:
            end = lines.index(b"\n", at) + 1
            text = text_of(lines[at:end])
            self.characters += len(text)
            self.lines += text.count("\n")
            if self.lines > self.cap or self.characters > self.cap * _BYTES_PER_LINE:
                break
            shown.append(text)
            at = end
        if shown:
            self.show("".join(shown))
        if at < len(lines) and not self.is_full:
            self.show("cuout: this cell's kernels have printed all that it shows; %cuout_lines N sets that\n", "stderr")
        self.hidden += lines.count(b"\n", at)
        self.is_full |= at < len(lines)

    def before(self, info: object) -> None:
        with self.pump._turn:
            self.open_cell()

    def wait(self) -> None:
        try:
            wait_for_kernels()
        finally:
            self.idle.set()

    def after(self, result: object) -> None:
        """The wait is another thread's, so that an interrupt ends it. Later cells do not wait for the same kernel."""
        if self.idle.is_set():
            self.idle.clear()
            threading.Thread(target=self.wait, daemon=True).start()
            with contextlib.suppress(KeyboardInterrupt):
                while not self.idle.wait(0.05):  # NVRTC leaves SA_RESTART on SIGINT (measured), which wakes no wait
                    pass
        self.pump._catch_up()
        failure, self.pump._failure = self.pump._failure, None
        if failure:
            self.show(f"cuout: this cell's text could not all be shown: {failure!r}\n", "stderr")
        unshown = self.hidden + self.pump._count_lost()
        if unshown > self.told:
            self.show(f"cuout: {unshown - self.told} more messages were not shown\n", "stderr")
        self.told = unshown

    def set_cap(self, line: str) -> None:
        """%cuout_lines N: how many lines of its kernels' text a cell shows."""
        if not line.strip().isdecimal():
            raise ValueError(f"%cuout_lines takes a number of lines, not {line.strip()!r}")
        self.cap = int(line)


_loaded: dict[int, _Cells] = {}


def load_ipython_extension(shell: Any) -> None:
    """What `%load_ext cuout` calls."""
    cells = _loaded[id(shell)] = _Cells(shell)
    shell.events.register("pre_run_cell", cells.before)
    shell.events.register("post_run_cell", cells.after)
    shell.register_magic_function(cells.set_cap, magic_name="cuout_lines")


def unload_ipython_extension(shell: Any) -> None:
    cells = _loaded.pop(id(shell))
    shell.events.unregister("pre_run_cell", cells.before)
    shell.events.unregister("post_run_cell", cells.after)
    cells.pump.close()
