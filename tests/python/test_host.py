"""Everything that needs no GPU."""

import ctypes
import io
import logging
import os
import re
import shutil
import struct
import subprocess
import sys
import threading
import time
import zlib
from pathlib import Path

import cuout
import numpy
import pytest
from cuout import _columns, _filters, _library
from simulated import Job

PAIR = numpy.dtype([("index", "i4"), ("half", "f4")])
INFO, WARN = 3, 4
AWKWARD = 'a "quote", \\ ","args":[ %s \u2028 é\r\x1b\n'


def numbers(count):
    return "".join(f"{i}\n" for i in range(count))


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_the_structs_are_the_size_of_the_headers(printer):
    structs = (_library.Options, _library.Stats, _library.BuiltinInfo, _library.CaptureInfo)
    sizes = [*map(ctypes.sizeof, structs), numpy.dtype(_columns.PLACE).itemsize]
    assert list((ctypes.c_size_t * 5).in_dll(printer, "sizes")) == sizes


def test_text_and_messages_are_ready_when_the_block_ends(printer, capfd):
    with cuout.capture() as out:
        printer.say(WARN, AWKWARD.encode())
        assert out.text == AWKWARD
        assert len(out.messages) == 1
        printer.piece(b"\xff")
    printer.flood(1)
    first, second = out.messages
    assert out.text == AWKWARD + "\ufffd" == first.text + second.text
    assert (first.level, first.function, first.device, Path(first.file).name) == ("warn", "say", -1, "printer.c")
    assert out.lossless
    assert capfd.readouterr().out == "0\n"


def test_the_latest_capture_has_the_text_in_whatever_order_they_close(printer):
    first = cuout.capture()
    printer.piece(b"a")
    with cuout.capture() as second:
        printer.piece(b"b")
    printer.piece(b"c")
    with cuout.capture() as third:
        first.close()
        printer.piece(b"d")
    assert (first.text, second.text, third.text) == ("ac", "b", "d")


def test_an_exception_ends_the_capture_and_keeps_its_text(printer):
    with pytest.raises(KeyError), cuout.capture() as out:
        printer.piece(b"kept")
        raise KeyError
    assert out.closed
    assert out.text == "kept"


def test_a_flood_under_the_interpreters_lock_is_whole_within_the_budget(printer):
    stream = io.StringIO()
    with cuout.redirect(stream) as out:
        printer.flood(500_000)
    assert stream.getvalue() == numbers(500_000)
    assert out.lossless


def test_loss_past_the_budget_is_told_and_counted(printer):
    with pytest.warns(cuout.LossWarning, match="of 50000 messages") as told, cuout.capture(budget=100_000) as out:
        printer.flood(50_000)
    assert told[0].filename == __file__
    assert 0 < len(out.messages) == 50_000 - out.dropped < 1000
    assert not out.lossless


def test_a_stream_gets_text_while_the_block_runs(printer):
    stream = io.StringIO()
    with cuout.redirect(stream):
        printer.piece(AWKWARD.encode())
        eventually(lambda: stream.getvalue() == AWKWARD)


def test_what_a_stream_raises_is_raised_by_the_close(printer):
    stream = io.StringIO()
    stream.close()
    with pytest.raises(ValueError, match="closed file"), cuout.redirect(stream) as out:
        printer.piece(b"x")
    assert (out.closed, out.lossless, out.dropped) == (True, False, 1)


def logger_that(handle):
    logger, handler = logging.Logger("own"), logging.Handler()
    handler.emit = handle
    logger.addHandler(handler)
    return logger


def test_a_handlers_exit_is_raised_by_the_close(printer):
    with pytest.raises(SystemExit), cuout.redirect(logger_that(sys.exit)) as out:
        printer.flood(1)
        eventually(lambda: not out.lossless)


def test_a_handler_can_close_its_own_redirect(printer):
    seen = []
    out = cuout.redirect(logger_that(lambda record: (seen.append(record.msg), out.close())))
    printer.piece(b"a\nb\n")
    eventually(lambda: out.closed)
    assert seen == ["a", "b"]


def test_threads_that_read_while_it_closes_get_each_record_once(printer):
    parts = []

    def read_on():
        while not out.closed:
            parts.append(out.read()["index"])

    with cuout.records(PAIR) as out:
        readers = [threading.Thread(target=read_on) for _ in range(2)]
        for reader in readers:
            reader.start()
        ctypes.CDLL(printer._name).write_pairs(out._pointer, 200_000)
    for reader in readers:
        reader.join()
    assert numpy.array_equal(numpy.sort(numpy.concatenate([*parts, out.read()["index"]])), numpy.arange(200_000))
    with pytest.raises(ValueError, match="closed"), out:
        pass


def test_a_logger_gets_whole_lines_at_their_levels(printer, caplog):
    with caplog.at_level(logging.INFO), cuout.redirect(logging.getLogger("gpu")):
        printer.say(2, b"too quiet")
        printer.say(WARN, b"100%s")
        printer.piece(b"one ")
        printer.piece(b"line\nand a rest")
    assert caplog.record_tuples == [("gpu", 30, "100%s"), ("gpu", 20, "one line"), ("gpu", 20, "and a rest")]
    assert (caplog.records[0].funcName, caplog.records[0].cuout.device) == ("say", -1)


def run_python(printer_path, code):
    code = f"import atexit, ctypes, io, logging, os, sys; printer = ctypes.PyDLL({printer_path!r}); {code}"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=60, check=True)
    return done.stdout, done.stderr


def test_a_redirect_that_is_never_closed_is_delivered_at_exit(printer_path):
    assert run_python(printer_path, "import cuout; cuout.redirect(sys.stderr); printer.flood(3)") == ("", numbers(3))
    code = "import cuout; logging.basicConfig(level=0); cuout.redirect(logging.root); printer.piece(b'last')"
    assert run_python(printer_path, code) == ("", "INFO:root:last\n")


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("import cuout; s = io.StringIO(); s.close(); cuout.redirect(s); printer.flood(3)", "3 messages were lost"),
        ("atexit.register(printer.flood, 3); import cuout; cuout.redirect(io.StringIO())", "3 of 3 messages"),
        (
            "import cuout; out = cuout.records('u8'); h = ctypes.c_ulonglong(); "
            "printer.cuout_get_handle(out._pointer, ctypes.byref(h)); "
            "os.wait() if os.fork() else printer.cuout_detail_write(h, b'', 0, b'', b'12345678', ctypes.c_size_t(8))",
            "whose output is closed",
        ),
    ],
)
def test_what_nobody_can_read_is_told_of(printer_path, code, words):
    assert words in run_python(printer_path, code)[1]


def test_a_forked_childs_text_is_not_lost_in_its_parents_capture(printer, capfd):
    with cuout.capture() as out:
        if not (child := os.fork()):
            printer.flood(2)
            os._exit(0)
        os.waitpid(child, 0)
        printer.piece(b"parent")
    assert (out.text, capfd.readouterr().out) == ("parent", numbers(2))


def test_a_capture_file_is_written_and_read(printer, tmp_path):
    path = tmp_path / "é run.cuout"
    with cuout.redirect(path):
        printer.say(WARN, b"hello")
        printer.write_pairs(None, 3)
    first, *rest = cuout.read(path)
    assert (first.text, first.level, first.function, first.rank) == ("hello\n", "warn", "say", None)
    assert [each.kind for each in rest] == ["record"] * 3
    assert cuout.read_records(path, PAIR).tolist() == [(0, 0.0), (1, 0.5), (2, 1.0)]
    with pytest.raises(ValueError, match="a record of 8 bytes"):
        cuout.read_records(path, "u4")
    os.truncate(path, path.stat().st_size - 1)
    with pytest.warns(cuout.LossWarning, match="offset"):
        assert len(list(cuout.read(path))) == 4


@pytest.mark.parametrize(
    ("order", "text", "words"),
    [
        ("0134", "ac", "is missing 1 block of process .*, with 1 message,"),
        ("011234", "abc", "repeated at offset"),
        ("02134", "bac", "out of order at offset"),
        ("1234", "abc", "is missing the beginning"),
        ("0123", "abc", "is missing the end"),
    ],
)
def test_a_capture_that_is_not_complete_gives_a_warning_and_the_rest(printer, tmp_path, order, text, words):
    path = tmp_path / "run.cuout"
    with cuout.redirect(path):
        for piece in (b"a", b"b", b"c"):
            printer.piece(piece)
            printer.cuout_flush()
    magic = b"\x89CUOUT\r\n"
    blocks = [magic + rest for rest in path.read_bytes().split(magic)[1:]]
    blocks[4:] = [b"".join(blocks[4:])]  # a sync and the end
    path.write_bytes(b"".join(blocks[int(number)] for number in order))
    with pytest.warns(cuout.LossWarning) as said:
        assert "".join(each.text for each in cuout.read(path)) == text
    assert re.search(words, str(said[-1].message))


def test_a_block_from_a_later_cuout_is_skipped_with_a_warning(printer, tmp_path):
    path = tmp_path / "run.cuout"
    with cuout.redirect(path):
        printer.piece(b"kept")
    header = struct.pack("<8sHHIIiI", b"\x89CUOUT\r\n", 200, 2, 0, 1, -1, zlib.crc32(b""))
    first = path.read_bytes()
    with cuout.redirect(path):
        printer.piece(b"kept")
    path.write_bytes(first + header + struct.pack("<I", zlib.crc32(header)) + path.read_bytes())
    with pytest.warns(cuout.LossWarning, match="needs a newer cuout.*skipped 1 part ") as said:
        assert [each.text for each in cuout.read(path)] == ["kept", "kept"]
    assert len(said) == 1


def test_records_come_as_arrays_each_once(printer):
    with cuout.records(PAIR) as out:
        printer.write_pairs(out._pointer, 2)
        assert out.read().tolist() == [(0, 0.0), (1, 0.5)]
        printer.write_pairs(out._pointer, 1000)
    assert (out.read()["index"] == numpy.arange(1000)).all()
    assert out.read().size == 0


def test_a_record_of_another_size_is_told_of(printer):
    with pytest.warns(cuout.LossWarning), cuout.records("u2") as out:
        printer.write_pairs(out._pointer, 2)
    assert (out.read().size, out.dropped) == (0, 2)


@pytest.mark.parametrize(
    ("attempt", "kind", "words"),
    [
        (lambda: cuout.redirect("/nowhere/out"), cuout.Error, "cannot open /nowhere/out"),
        (lambda: cuout.redirect("a\0b"), ValueError, "NUL"),
        (lambda: cuout.redirect(io.BytesIO()), TypeError, "a text stream"),
        (lambda: cuout.redirect(None), TypeError, "NoneType"),
        (lambda: cuout.capture(budget=-1), ValueError, "budget is -1"),
        (lambda: cuout.capture(block="3,x"), ValueError, 'block is "3,x"; it takes up to three'),
        (lambda: cuout.capture(block=-1), ValueError, 'block is "-1"'),
        (lambda: cuout.capture(block=range(-2, 3)), ValueError, 'block is "-2..2"'),
        (lambda: cuout.capture(block=(1, 2, 3, 4)), ValueError, "up to three"),
        (lambda: cuout.capture(block=()), ValueError, "empty tuple"),
        (lambda: cuout.capture(block=[1, 2]), TypeError, "block cannot be a list"),
        (lambda: cuout.capture(thread=1024), ValueError, "within 1023,1023,63"),
        (lambda: cuout.capture(thread=range(0, 8, 2)), ValueError, "step of 1"),
        (lambda: cuout.capture(thread=range(0)), ValueError, "not empty"),
        (lambda: cuout.capture(thread=True), TypeError, "thread cannot be a bool"),
        (lambda: cuout.capture(thread="1\0"), ValueError, "NUL"),
        (lambda: cuout.capture(level="loud"), ValueError, 'level is "loud"; it takes trace'),
        (lambda: cuout.capture(level=4), ValueError, "level is 4; .*logging.WARNING"),
        (lambda: cuout.capture(level=" "), ValueError, "level is empty"),
        (lambda: cuout.capture(limit=0), ValueError, 'limit is "0"'),
        (lambda: cuout.capture(limit=1 << 32), ValueError, "to 4294967295"),
        (lambda: cuout.capture(limit=2.5), TypeError, "limit cannot be a float"),
        (lambda: cuout.capture(kernel=""), ValueError, "kernel is empty"),
        (lambda: cuout.capture(kernel=[]), ValueError, "kernel is empty"),
        (lambda: cuout.capture(kernel=["a", len]), TypeError, "kernel cannot be a builtin_function"),
        (lambda: cuout.attach("solve"), TypeError, "the code is a str; .*RawKernel"),
        (lambda: cuout.attach(True), TypeError, "the code is a bool"),
        (lambda: cuout.attach(0), ValueError, "to attach a device"),
        (lambda: cuout.attach(1 << 64), ValueError, "not the address"),
        (lambda: cuout.records(object), ValueError, "fixed size"),
        (lambda: list(cuout.read(__file__)), cuout.Error, "not a"),
    ],
)
def test_bad_input_is_named(attempt, kind, words):
    with pytest.raises(kind, match=words):
        attempt()


def test_a_launch_from_the_device_is_negative(tmp_path):
    with Job(tmp_path / "run.cuout") as job:
        job.print("child", "", [()], launch=-5)
    assert [each.launch for each in cuout.read(job.path)] == [-5]


def test_a_full_disk_is_raised(printer):
    with pytest.raises(cuout.Error, match="No space left"), cuout.redirect("/dev/full"):
        printer.piece(b"x")


def test_the_fixture_has_the_tests_text(printer, kernel_output):
    printer.say(INFO, b"hello")
    assert kernel_output.text == "hello\n"


def test_the_command_finds_its_library(tmp_path):
    script = "grep -q libcuout-preload /proc/$$/maps && yes | head -n 1 && exit 7"
    done = subprocess.run(["cuout", "run", "sh", "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (7, "y\n", "")


def test_records_that_a_stream_cannot_take_are_counted_and_the_warning_names_the_caller(printer):
    stream = io.StringIO()
    with pytest.warns(cuout.LossWarning, match="3 records were dropped") as warned, cuout.redirect(stream) as out:
        printer.write_pairs(None, 3)
        printer.piece(b'"kind":"record"')
    assert (stream.getvalue(), out.dropped, warned[0].filename) == ('"kind":"record"', 3, __file__)


@pytest.mark.parametrize(
    ("value", "firsts_and_counts"),
    [
        (3, [3, 1, 0, 1, 0, 1]),
        (numpy.int64(3), [3, 1, 0, 1, 0, 1]),
        (range(32, 64), [32, 32, 0, 1, 0, 1]),
        ((3, 1), [3, 1, 1, 1, 0, 1]),
        ((None,), [0, 1024, 0, 1, 0, 1]),
        ((range(2), None, "1-2"), [0, 2, 0, 1024, 1, 2]),
        ("100-,*", [100, 924, 0, 1024, 0, 1]),
        ("*", [0, 1024, 0, 1024, 0, 64]),
    ],
)
def test_a_place_means_what_it_does_to_the_command(value, firsts_and_counts):
    options = _filters.Filters(thread=value, block=7).options
    assert (list(options["thread"]), list(options["block"])) == (firsts_and_counts, [7, 1, 0, 1, 0, 1])


@pytest.mark.parametrize(
    ("level", "kept"),
    [("WARNING", "45"), (logging.WARNING, "45"), (logging.NOTSET, "12345"), ("debug", "2345"), (logging.CRITICAL, "")],
)
def test_a_level_is_a_name_or_loggings(printer, level, kept):
    with cuout.capture(level=level) as out:
        for number in range(1, 6):
            printer.say(number, str(number).encode())
    assert "".join(out.text.split()) == kept
    assert out.lossless


@pytest.mark.parametrize("limit", [2, "2"])
def test_a_limits_summaries_add_up_though_the_text_was_read_meanwhile(printer, tmp_path, limit):
    stream, path = io.StringIO(), tmp_path / "out.txt"
    with cuout.capture(limit=limit) as out:
        printer.flood(100)
        assert out.text.startswith("0\n1\n")
        with cuout.redirect(stream, limit=limit):
            printer.flood(100)
            with cuout.redirect(path, limit=limit):
                printer.flood(103)
            printer.flood(3)
        printer.flood(3)
    for text in (out.text, stream.getvalue(), path.read_text()):
        assert re.findall(r"^\d+$", text, re.M) == ["0", "1"]
        assert sum(map(int, re.findall(r"held back (\d+)", text))) == 101


def test_the_outer_filter_returns_after_an_inner_block(printer):
    with cuout.capture(level="warn") as outer:
        with cuout.capture() as inner:
            printer.say(INFO, b"inner")
        printer.say(INFO, b"quiet")
        printer.say(WARN, b"loud")
    assert (outer.text, inner.text) == ("loud\n", "inner\n")


def test_a_bad_filter_leaves_the_file_alone(tmp_path):
    path = tmp_path / "kept.txt"
    path.write_text("kept")
    with pytest.raises(ValueError, match="limit"):
        cuout.redirect(path, limit="often")
    assert path.read_text() == "kept"


def test_a_copy_of_the_library_that_is_loaded_already_is_used(printer_path, tmp_path):
    other = shutil.copytree(cuout.library_dir(), tmp_path / "lib") / "libcuout-builtin.so.0"
    code = f"ctypes.CDLL({str(other)!r}); import cuout; cuout.capture().close(); print(open('/proc/self/maps').read())"
    paths = re.findall(r"(\S+)/libcuout-builtin", run_python(printer_path, code)[0])
    assert set(paths) == {str(other.parent)}


def test_a_library_of_another_release_is_named(printer_path, tmp_path):
    other = tmp_path / "libcuout-builtin.so.0"
    source = b"void cuout_last_error(void) {}"
    subprocess.run(["cc", "-shared", f"-Wl,-soname,{other.name}", "-o", other, "-xc", "-"], input=source, check=True)
    code = f"ctypes.CDLL({str(other)!r}); import cuout\ntry: cuout.capture()\nexcept cuout.Error as e: print(e)"
    assert re.search(f"another release .*{other}", run_python(printer_path, code)[0])
