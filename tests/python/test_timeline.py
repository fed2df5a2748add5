"""Spans as an array, the switches, and device time."""

import shutil
from pathlib import Path

import cuout
import numpy
import pytest
from cuout import _timeline

CAPTURES = Path(__file__).parents[1] / "captures"
START = 1_700_000_000_005_000_000


@pytest.mark.parametrize("at_once", [2, 100])
def test_spans_are_a_structured_array(monkeypatch, at_once):
    monkeypatch.setattr(_timeline, "_SPANS_AT_ONCE", at_once)
    with pytest.warns(cuout.LossWarning, match="6 of the timeline's events.*CUOUT_TIMELINE_SIZE"):
        spans = cuout.spans(CAPTURES / "lossy/timeline.cuout")
    assert spans["name"].tolist() == ["load", "math", "copy", "wait", "store"]
    (math,) = spans[spans["name"] == "math"]
    assert math["block"].tolist() == [37, 0, 0]
    assert [math[name] for name in ("file", "line", "rank", "device", "launch")] == ["k.cu", 20, 2, 0, 1]
    assert [math[name] for name in ("multiprocessor", "warp", "depth", "cycles")] == [5, 1, 1, 1400]
    assert (spans["start_ns"] - START).tolist() == [1000, 2000, 4000, 1000, 500]
    assert spans["duration_ns"].tolist() == [4000, 1000, 4000, 63000, 5000]
    numpy.testing.assert_array_equal(spans["payload"], [7, 1.5, 2**32 - 1, numpy.nan, numpy.nan])
    assert spans[~spans["finished"]]["name"].tolist() == ["wait"]


def test_a_file_with_no_spans_gives_an_empty_array_and_a_bad_one_an_error(tmp_path):
    assert cuout.spans(CAPTURES / "v2.cuout")["duration_ns"].tolist() == []
    with pytest.raises(cuout.Error, match="not a capture file"):
        cuout.spans(shutil.copy(__file__, tmp_path))


def test_the_switches_pass_on_what_people_type_and_refuse_the_rest(monkeypatch):
    cuout.set_timeline("auto")
    cuout.set_notes(True)
    calls = []
    monkeypatch.setattr(_timeline, "call", lambda name, value: calls.append(value))
    for mode in ("auto", False, True, " Host", "DEVICE"):
        cuout.set_timeline(mode)
    cuout.set_notes(False)
    assert calls == [0, 1, 2, 2, 3, 0]
    with pytest.raises(ValueError, match="mode is 'gpu'"):
        cuout.set_timeline("gpu")
    with pytest.raises(TypeError, match="on is 'off'"):
        cuout.set_notes("off")


def test_a_message_has_its_device_time(printer):
    assert [message.device_time_ns for message in cuout.read(CAPTURES / "lossy/timeline.cuout")] == [START - 4_995_500]
    with cuout.capture() as out:
        printer.piece(b"a")
    assert 0 <= out.messages[0].time_ns - out.messages[0].device_time_ns < 30e9
