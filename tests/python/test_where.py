"""cuout.where, with notes from host code."""

import os
import signal
import subprocess
import sys

import cuout
import pytest

NOTE = "import ctypes, cuout, os, sys; ctypes.CDLL(sys.argv[1]).note(41);"


def start(printer_path, folder, script):
    environment = {**os.environ, "CUOUT_NOTES_DIR": str(folder)}
    command = [sys.executable, "-c", NOTE + script, printer_path]
    return subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def test_a_job_is_read_by_itself_by_its_id_and_after_a_kill(printer_path, tmp_path):
    with start(printer_path, tmp_path, "print(repr(cuout.where()), flush=True); input()") as job:
        assert " old: round 41  [printer.c:" in job.stdout.readline()
        assert "): running\nhost: 1 thread\n" in cuout.where(job.pid)
        job.send_signal(signal.SIGKILL)
    (path,) = tmp_path.iterdir()
    assert "): killed; " in cuout.where(path, top=None)
    assert "round 41" in cuout.where(str(path), top=1)


def test_a_long_report_is_whole(printer_path, tmp_path):
    script = (
        "note = ctypes.CDLL(sys.argv[1]).cuout_detail_note_values;"
        "[note(b'a.c', line, b'', b'\\x01' * 250) for line in range(100)];"
        "print(cuout.where(top=None), end='')"
    )
    text = start(printer_path, tmp_path, script).communicate()[0]
    assert len(text) > 100_000
    assert "round 41" in text.splitlines()[-1]


def test_bad_arguments_are_refused(tmp_path):
    with pytest.raises(cuout.Error, match="cannot open"):
        cuout.where(tmp_path / "absent")
    with pytest.raises(ValueError, match="-1 is not a process id"):
        cuout.where(-1)
    with pytest.raises(ValueError, match="top must be at least 1"):
        cuout.where(top=0)
    with pytest.raises(TypeError, match="top must be an int"):
        cuout.where(top="all")
