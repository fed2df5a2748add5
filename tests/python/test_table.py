"""Typed arguments and tables."""

import ctypes
import dataclasses
import gc
import os
import pickle
import re
import struct
import subprocess
import tracemalloc

import cuout
import numpy
import pandas
import pytest
from simulated import Job

pytestmark = pytest.mark.filterwarnings("error::cuout.LossWarning")

PLACE = ("number", "time_ns", "device_time_ns", "launch", "block_x", "block_y", "block_z")
PLACE += ("thread_x", "thread_y", "thread_z", "rank", "multiprocessor", "device", "level")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.cuout"


def test_a_row_has_the_place_and_time_of_its_lane(path):
    with Job(path) as job:
        job.print("first\n", "", [()] * 3)
        place = {"lanes": 0b10010, "warp": 1, "shape": (4, 2), "block": (70000, 65535, 2), "launch": -3}
        job.print("%d %f\n", "if", [(-1, 0.5), (2, 1.5)], file="src/solve.cu", line=41, **place)
    table = cuout.table(path)
    assert list(table) == ["kernel first", "solve.cu:41 %d %f (int32, float32)"]
    rows = table["solve.cu:41"]
    assert rows.dtype.names == (*PLACE, "arg0", "arg1")
    assert (rows["arg0"].dtype, rows["arg1"].dtype) == ("i4", "f4")
    assert rows.tolist() == [
        (3, 1000, 500, -3, 70000, 65535, 2, 1, 0, 4, -1, 9, 0, 3, -1, 0.5),
        (4, 1000, 500, -3, 70000, 65535, 2, 0, 1, 4, -1, 9, 0, 3, 2, 1.5),
    ]
    assert pandas.DataFrame(rows).query("arg1 > 1")["thread_y"].tolist() == [1]
    last = list(cuout.read(path))[-1]
    assert (last.block, last.thread, last.device, last.rank) == ((70000, 65535, 2), (0, 1, 4), 0, None)
    assert (last.time_ns, last.device_time_ns, last.text) == (1000, 500, "2 1.500000\n")


@pytest.mark.parametrize(
    ("letter", "sent", "name", "dtype", "value"),
    [
        ("u", struct.pack("<I", 2**32 - 1), "uint32", "u4", 2**32 - 1),
        ("l", struct.pack("<q", -(2**63)), "int64", "i8", -(2**63)),
        ("m", struct.pack("<Q", 2**64 - 1), "uint64", "u8", 2**64 - 1),
        ("p", struct.pack("<Q", 2**63 + 1), "pointer", "u8", 2**63 + 1),
        ("n", (-(2**100) - 1).to_bytes(16, "little", signed=True), "int128", "O", -(2**100) - 1),
        ("o", (2**128 - 2).to_bytes(16, "little"), "uint128", "O", 2**128 - 2),
        ("f", struct.pack("<I", 1), "float32", "f4", 2.0**-149),
        ("d", struct.pack("<d", 0.1), "float64", "f8", 0.1),
        ("h", b"\x01\x3c", "float16", "f2", 1 + 2.0**-10),
        ("b", b"\x81\xbf", "bfloat16", "f4", -1 - 2.0**-7),
        ("x", b"\x7e", "float8_e4m3fn", "f4", 448.0),
        ("y", b"\x01", "float8_e5m2", "f4", 2.0**-16),
    ],
)
def test_each_type_is_exact_alone_and_in_an_array(path, letter, sent, name, dtype, value):
    with Job(path) as job:
        job.print("%d %g %g", f"i{letter}{letter.upper()}", [(0, sent, sent * 2), (1, sent, b""), (2, sent, None)])
    [(site, rows)] = cuout.table(path).items()
    assert site.types == ("int32", name, name + "[]")
    assert (rows["arg1"].dtype, rows["arg1"].tolist()) == (dtype, [value] * 3)
    both, empty, null = rows["arg2"]
    assert (both.dtype, both.tolist(), empty.size, null) == (dtype, [value] * 2, 0, None)
    assert pandas.DataFrame(rows)["arg1"].tolist() == [value] * 3
    arguments = [each.arguments for each in cuout.read(path)]
    assert arguments == [(0, value, (value, value)), (1, value, ()), (2, value, None)]


def test_a_nan_keeps_its_bits(path):
    with Job(path) as job:
        job.print("%f %f %f", "fbh", [(b"\x01\x00\x80\xff", b"\x81\x7f", b"\x01\x7c")])
    rows = cuout.table(path)["kernel"]
    bits = [rows["arg0"].view("u4")[0], rows["arg1"].view("u4")[0], rows["arg2"].view("u2")[0]]
    assert bits == [0xFF800001, 0x7F810000, 0x7C01]


def test_strings_are_exact_however_many_there_are(path):
    words = [None, b"", "é".encode(), b"\xff"] + [str(i % 300).encode() for i in range(4092)]
    with Job(path) as job:
        for start in range(0, len(words), 32):
            job.print("%s", "s", [(word,) for word in words[start : start + 32]])
    wanted = [None, "", "é", b"\xff"] + [word.decode() for word in words[4:]]
    rows = cuout.table(path)["kernel"]
    assert rows["arg0"].tolist() == wanted == [each.arguments[0] for each in cuout.read(path)]
    assert len(pandas.DataFrame(rows)) == len(words)


def mapping_at(address):
    """Returns the end and the flags of the mapping that holds `address`."""
    with open("/proc/self/smaps") as file:
        found = re.findall(r"^(\w+)-(\w+) .*?^VmFlags:(.*?)$", file.read(), re.MULTILINE | re.DOTALL)
    return next(
        (int(end, 16), flags.split()) for start, end, flags in found if int(start, 16) <= address < int(end, 16)
    )


def test_a_large_site_keeps_its_rows_as_they_grow_into_huge_pages(path):
    count = 320_000
    with Job(path) as job:
        for first in range(0, count, 32):
            job.print("%d", "i", [(first + lane,) for lane in range(32)])
    [rows] = cuout.table(path).values()
    assert rows.nbytes > 20 << 20
    assert (rows["arg0"] == numpy.arange(count)).all()
    assert (rows["thread_x"] == numpy.arange(count) % 32).all()
    if os.path.exists("/sys/kernel/mm/transparent_hugepage/hpage_pmd_size"):
        end, flags = mapping_at(rows.ctypes.data)
        assert "hg" in flags
        assert end >= rows.ctypes.data + rows.nbytes  # realloc would have to copy a block that is in two mappings


def test_sites_that_look_alike_are_kept_apart_and_can_be_found(path):
    with Job(path) as job:
        job.print("x=%g\n", "f", [(1,)], file="a/util.cu", line=7)
        job.print("x=%g\n", "d", [(2,)], file="a/util.cu", line=7)
        job.print("y=%g\n", "d", [(3,)], file="a/util.cu", line=7)
        job.print("y=%g\n", "d", [(4,)], file="b/util.cu", line=7)
        job.print("one\x1b %d\n", "i", [(5,)], function="solve")
        job.print("two %d\n", "i", [(6,)], function="solve")
        job.print("two %d\n", "i", [(7,)], function="other")
    table = cuout.table(path)
    assert list(table) == [
        "util.cu:7 x=%g (float32)",
        "util.cu:7 x=%g (float64)",
        "a/util.cu:7 kernel 'y=%g\\n' (float64)",
        "b/util.cu:7 kernel 'y=%g\\n' (float64)",
        "solve one\\x1b %d",
        "solve two %d",
        "other two %d",
    ]
    assert [table[each.site]["arg0"].tolist() for each in cuout.read(path)] == [[i] for i in range(1, 8)]
    assert [table[key]["arg0"][0] for key in ("b/util.cu:7", "one\x1b %d\n", " other ")] == [4, 5, 7]
    assert "other" in table and "solve" not in table and table.get("solve") is None and 7 not in table
    with pytest.raises(KeyError, match=r"2 sites match 'solve': solve one.*; solve two %d"):
        table["solve"]
    with pytest.raises(KeyError, match=r"no site matches 'util.cu:70'; the table has: util.cu:7 x"):
        table["util.cu:70"]
    assert next(iter(pickle.loads(pickle.dumps(table)))).line == 7


def test_a_message_has_its_format_site_and_arguments(printer):
    with cuout.capture() as out:
        printer.print_values(2, b"text", ctypes.c_void_p(16))
        printer.print_values(0, None, None)  # C sends this NULL pointer as a string
        printer.write_pairs(None, 1)
    first, second, record = out.messages
    assert first.format == first.site.format == "%d %llu %g %s %p %d\n"
    assert first.site.types == ("int32", "uint64", "float64", "string", "pointer", "int16[]")
    assert first.arguments == (2, 2**64 - 1, 0.1, "text", 16, (-1, 2))
    assert second.arguments == (0, 2**64 - 1, 0.1, None, 0, ())
    assert (record.format, record.arguments, record.data, record.text) == (None, (), bytes(8), "")
    assert list(cuout.table(out)) == [first.site] == [second.site]
    assert out.text == first.text + second.text
    assert pickle.loads(pickle.dumps(first)).site.line == dataclasses.asdict(first)["line"]


NAMED = """
#include <cuout.h>
struct Particle { float mass; int level; };
CUOUT_STRUCT(Particle, mass, level);
template <class T> void show(T x) { cuout_print("{}\\n", x); }
extern "C" void print_named(int level)
{
    Particle p = {0.5f, 7};
    float tile[] = {1, 2, 3, 4, 5, 6};
    cuout_print("{} {} {}\\n", p, 1, cuout_matrix(tile, 2, 2, 3));
    cuout_dbg(level, level * 2, level);
    show("text"), show((void *)16);
}
"""


def test_columns_are_named_after_members_and_expressions(tmp_path):
    (tmp_path / "named.cpp").write_text(NAMED)
    libraries = cuout.library_dir()
    flags = [f"-I{cuout.include_dir()}", f"-L{libraries}", f"-Wl,-rpath,{libraries}", "-lcuout"]
    subprocess.run(
        ["c++", "-std=c++17", "-shared", "-fPIC", "named.cpp", "-onamed.so", *flags], cwd=tmp_path, check=True
    )
    with cuout.capture() as out:
        ctypes.CDLL(tmp_path / "named.so").print_named(4)
    frames = [pandas.DataFrame(rows).drop(columns=list(PLACE)) for rows in cuout.table(out).values()]
    print(*cuout.table(out), *frames, sep="\n")
    struct, expressions, text, pointer = (frame.to_dict("records")[0] for frame in frames)
    assert struct.pop("tile").tolist() == [1, 2, 4, 5]
    assert struct == {"p.mass": 0.5, "p.level": 7, "arg2": 1, "tile.rows": 2, "tile.columns": 2}
    assert expressions == {"level_": 4, "level * 2": 8, "level__": 4}
    assert (text, pointer) == ({"x": "text"}, {"x": 16})


def test_a_wrapper_has_a_site_for_each_line_and_format(printer):
    calls = [(b"a.cu", 1, b"%d", 10), (b"a.cu", 2, b"%d", 20), (b"a.cu", 1, b"%x", 30), (b"a.cu", 1, b"%d", 40)]
    with cuout.capture() as out:
        for call in calls:
            printer.print_at(*call)
    assert {site: rows["arg0"].tolist() for site, rows in cuout.table(out).items()} == {
        "a.cu:1 %d (int32)": [10, 40],
        "a.cu:2 %d (int32)": [20],
        "a.cu:1 %x (int32)": [30],
    }
    assert [(each.file.encode(), each.line, each.format.encode(), *each.arguments) for each in out.messages] == calls


def test_an_open_capture_gives_all_of_its_rows_each_time(printer):
    with cuout.capture() as out:
        assert cuout.table(out) == {}
        printer.print_twice_on_a_line(1)
        before = cuout.table(out)
        printer.print_twice_on_a_line(2)
        after = cuout.table(out)
    del out
    gc.collect()
    assert list(before) == list(after)
    assert (before["a %d"]["arg0"].tolist(), after["b %d"][["number", "arg0"]].tolist()) == ([1], [(1, -1), (3, -2)])


def test_a_file_that_is_growing_gives_its_rows_so_far(printer, path):
    with cuout.redirect(path):
        printer.flood(3)
        with pytest.warns(cuout.LossWarning, match="still running") as said:
            assert cuout.table(path)["flood"]["arg0"].tolist() == [0, 1, 2]
        printer.flood(1)
    assert said[0].filename == __file__
    assert len(cuout.table(path)["flood"]) == 4


def test_a_summary_is_a_message_with_no_arguments_and_no_row(printer):
    with cuout.capture(limit=2) as out:
        printer.flood(5)
    summary = out.messages[-1]
    assert (summary.kind, summary.format, summary.site, summary.arguments) == ("summary", None, None, ())
    assert (summary.function, summary.line) == ("flood", out.messages[0].line)
    assert [rows["arg0"].tolist() for rows in cuout.table(out).values()] == [[0, 1]]


def test_the_taps_text_has_no_arguments(path):
    with Job(path) as job:
        job.print("%s", "s", [(b"x=1\n",)], function="unknown", tapped=True)
    [message] = cuout.read(path)
    assert (message.text, message.format, message.site, message.arguments) == ("x=1\n", None, None, ())
    assert (message.block, message.thread, message.launch, message.device_time_ns) == ((-1,) * 3, (-1,) * 3, 0, 0)
    assert cuout.table(path)["unknown"][["text", "thread_x", "multiprocessor"]].tolist() == [("x=1\n", -1, -1)]


def test_text_with_nuls_and_split_characters_is_that_of_its_messages(printer):
    with cuout.capture() as out:
        printer.piece(b"\xc3")
        printer.piece(b"\xa9")
        assert out.text == "\ufffd\ufffd"
        printer.print_at(b"a.cu", 1, b"a%cb", 0)
    assert out.text == "\ufffd\ufffda\0b" == "".join(each.text for each in out.messages)


def test_a_read_in_a_block_handles_only_what_is_new(printer):
    with cuout.capture() as out:
        printer.flood(200_000)
        size, messages = len(out.text), out.messages
        assert [each.arguments for each in messages] == [(i,) for i in range(200_000)]
        tracemalloc.start()
        try:
            assert (len(out.text), len(out.messages)) == (size, 200_000)
            assert tracemalloc.get_traced_memory()[1] < size / 10
        finally:
            tracemalloc.stop()
        printer.flood(1)
        assert (out.text[size:], out.messages[-1].text) == ("0\n", "0\n")


def test_a_full_capture_goes_on_after_a_read(printer):
    with pytest.warns(cuout.LossWarning) as said, cuout.capture(budget=2000) as out:
        printer.flood(1000)
        kept = len(out.messages)
        printer.piece(b"later")
        assert out.text.endswith("\nlater")
    assert len(said) == 1
    assert cuout.table(out)["flood"]["arg0"].tolist() == list(range(kept)) != []
    assert kept + out.dropped == 1000


@pytest.mark.parametrize("dtype", ["u1", "3u4", "2u8", "5u8"])
def test_records_of_any_size_are_read_from_whole_warps(path, dtype):
    records = numpy.random.default_rng(1).bytes(96 * numpy.dtype(dtype).itemsize)
    with Job(path) as job:
        size = numpy.dtype(dtype).itemsize
        for warp in range(3):
            job.write([records[size * i : size * i + size] for i in range(32 * warp, 32 * warp + 32)])
            job.print("text", "", [()])
    array = cuout.read_records(path, dtype)
    assert (len(array), array.tobytes(), array.flags.writeable) == (96, records, True)


def test_a_record_has_no_arguments_even_if_its_site_claims_some(path):
    with Job(path) as job:
        job.write([b"x"], types="e" * 60)
    assert [(each.data, each.arguments) for each in cuout.read(path)] == [(b"x", ())]


@pytest.mark.parametrize("read", [cuout.table, cuout.tensors])
def test_a_bad_source_is_named(read):
    descriptors = len(os.listdir("/proc/self/fd"))
    with pytest.raises(TypeError, match="the source is a int; it takes a capture file's path or"):
        read(3)
    with pytest.raises(cuout.Error, match="cannot open /nowhere"):
        read("/nowhere")
    with pytest.raises(cuout.Error, match="not a capture file"):
        read(__file__)
    assert len(os.listdir("/proc/self/fd")) == descriptors
