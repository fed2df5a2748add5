"""`%load_ext cuout` in a real Jupyter kernel."""

import time

import pytest

manager = pytest.importorskip("jupyter_client.manager")


class Notebook:
    def __init__(self):
        self.kernel, self.client = manager.start_new_kernel()
        self.shown = {}

    def until(self, cell, condition):
        while True:
            message = self.client.get_iopub_msg(timeout=90)
            parent, content = message["parent_header"].get("msg_id"), message["content"]
            assert message["msg_type"] != "error", content
            if message["msg_type"] == "stream":
                self.shown[parent] = self.shown.get(parent, "") + content["text"]
            if parent == cell and condition(content):
                return self.shown.get(cell, "")

    def finish(self, cell):
        return self.until(cell, lambda content: content.get("execution_state") == "idle")

    def run(self, code):
        return self.finish(self.client.execute(code))


@pytest.fixture
def notebook(printer_path):
    opened = Notebook()
    opened.run(f"%load_ext cuout\nimport ctypes, cuout, os, time\nprinter = ctypes.PyDLL({printer_path!r})")
    yield opened
    opened.client.stop_channels()
    opened.kernel.shutdown_kernel(now=True)


def test_each_cell_has_its_own_text(notebook):
    assert notebook.run("print('host'); printer.piece(b'first');") == "host\nfirst"
    assert notebook.run("printer.flood(2);") == "0\n1\n"
    assert (
        notebook.run("with cuout.capture() as out: printer.flood(1)\nprinter.piece(out.text.encode() * 2);") == "0\n0\n"
    )
    assert notebook.run("%reload_ext cuout\nprinter.flood(1);") == "0\n"


def test_text_shows_while_the_cell_runs(notebook, tmp_path):
    gate = tmp_path / "gate"
    cell = notebook.client.execute(f"printer.piece(b'live')\nwhile not os.path.exists({str(gate)!r}): time.sleep(0.01)")
    assert notebook.until(cell, lambda content: "text" in content) == "live"
    gate.touch()
    notebook.finish(cell)


def test_a_flood_is_capped_and_counted(notebook):
    lines = notebook.run("printer.flood(200000);").splitlines()
    assert lines[:1000] == [str(i) for i in range(1000)]
    assert lines[1001:] == ["cuout: 199000 more messages were not shown"]
    assert "%cuout_lines" in lines[1000]
    assert notebook.run("%cuout_lines  2 \nprinter.flood(3);").startswith("0\n1\ncuout: ")
    assert "x" not in notebook.run("printer.piece(b'x' * 100000);")
    assert "x" not in notebook.run("printer.piece(b'x\\n' * 3);")


def test_what_is_hidden_between_cells_is_counted_in_the_next(notebook, tmp_path):
    gate, done = tmp_path / "gate", tmp_path / "done"
    notebook.run(
        "%cuout_lines 0\nimport threading\ndef late():\n"
        f"    while not os.path.exists({str(gate)!r}): time.sleep(0.01)\n"
        f"    printer.flood(7); time.sleep(0.2); open({str(done)!r}, 'w').close()\n"
        "threading.Thread(target=late).start()"
    )
    gate.touch()
    while not done.exists():
        time.sleep(0.01)
    assert "cuout: 7 more messages were not shown" in notebook.run("pass")


def test_a_cell_that_breaks_stdout_silences_nothing(notebook):
    code = "import sys\nkept, sys.stdout = sys.stdout, None\nprinter.flood(1); time.sleep(0.2); sys.stdout = kept"
    assert notebook.run(code) + notebook.run("printer.flood(1);") == "0\n0\n"


SLOW = r"""
import cupy
slow = cupy.RawKernel('''extern "C" __global__ void slow(int before, int after) {
    for (int ms = 0; ms < before; ms++) __nanosleep(1000000);
    printf("late\\n");
    for (int ms = 0; ms < after; ms++) __nanosleep(1000000);
}''', "slow")
"""


def test_a_kernel_that_outlives_its_cells_code_prints_there(gpu, notebook):
    pytest.importorskip("cupy")
    notebook.run(SLOW)
    assert notebook.run("slow((1,), (1,), (500, 0))") == "late\n"
    assert notebook.run("pass") == ""


def test_a_hung_kernels_text_shows_and_its_cell_can_be_interrupted(gpu, notebook):
    pytest.importorskip("cupy")
    notebook.run(SLOW)
    cell = notebook.client.execute("slow((1,), (1,), (500, 30000))")
    assert notebook.until(cell, lambda content: "text" in content) == "late\n"
    notebook.kernel.interrupt_kernel()
    notebook.finish(cell)
    for _ in range(2):
        assert notebook.run("print(cupy.cuda.Stream.null.done)") == "False\n"


def test_an_interrupt_ends_the_wait_and_later_cells_do_not_wait_again(notebook, tmp_path):
    """A wait for a file stands in for a hung kernel's, and the signal is left as NVRTC leaves it."""
    gate = tmp_path / "gate"
    cell = notebook.client.execute(
        "import signal; signal.siginterrupt(signal.SIGINT, False)\n"
        "def hang():\n"
        "    time.sleep(0.5); printer.piece(b'late')\n"
        f"    while not os.path.exists({str(gate)!r}): time.sleep(0.01)\n"
        "cuout._notebook.wait_for_kernels = hang"
    )
    assert notebook.until(cell, lambda content: "text" in content) == "late"
    notebook.kernel.interrupt_kernel()
    notebook.finish(cell)
    for _ in range(2):
        assert notebook.run("print(1)") == "1\n"
    gate.touch()
