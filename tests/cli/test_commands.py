import csv
import json
import os
import subprocess
import sys

import pytest
from PIL import Image, ImageDraw, ImageFont
from support.media import clock, read_clock, write_video
from support.shelf import SUBTITLES, agreeing_model, colour_video

from vidence import ModelError, cli
from vidence.base import limits

pytestmark = pytest.mark.models
ASK = ("ask", "--strategy", "uniform")


@pytest.fixture
def video(tmp_path):
    return colour_video(tmp_path / "a.mp4", says="The café opens")


def process(*arguments, **options):
    return subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True, **options)


def test_ask_reads_well_and_show_repeats_it(vidence, video):
    ran = vidence(*ASK, "What colour?", "a.mp4")
    assert (ran.status, ran.err) == (0, "") and ran.out.startswith("Red   Verified\n  0:00-0:01  Seen")
    answer_id = ran.out.split()[-1]
    shown = vidence("show", answer_id).out
    assert "What colour?\nRed   Verified" in shown and "Steps:" in shown
    assert vidence("show").out.split()[:2] == [answer_id, "Verified"]
    assert vidence("show", answer_id, "--json").records[0]["trace"][-1]["kind"] == "answer"


def test_ask_gives_the_documented_json(vidence, video):
    vidence.model = agreeing_model("B")
    ran = vidence(*ASK, "Colour?", video, "--choice", "yellow", "--choice", "red", "--from", "1", "--json", "--trace")
    (record,) = ran.records
    assert (record["status"], record["answer"], record["choice"]) == ("verified", "red", "B")
    assert record["evidence"][0]["video"] == str(video) and record["evidence"][0]["start"] >= 1
    assert (record["coverage"]["searched_seconds"], record["usage"]["model_calls"]) == (3, 2)
    assert "trace" not in record and "Check" in ran.err


def test_not_found_is_a_success_and_a_model_failure_is_not(vidence, video):
    vidence.model = agreeing_model(frames=[])
    ran = vidence(*ASK, "Any dog?", video)
    assert ran.status == 0 and ran.out.startswith("Not found\n")
    vidence.model = agreeing_model(Direct=ModelError("the server is down"))
    assert "the server is down" in vidence(*ASK, "Any cat?", video).refusal(1)
    vidence.model = agreeing_model(Direct=lambda _: (_ for _ in ()).throw(KeyboardInterrupt))
    assert vidence(*ASK, "Any cow?", video).status == 130


def test_an_estimate_calls_no_model(vidence, video):
    assert vidence(*ASK, "Colour?", video, "--estimate", "--json").records[0]["model_calls"] == 4
    assert vidence("index", video, "--estimate").out.startswith("At most 0 model calls")
    assert not vidence.model.requests


def test_hits_on_the_same_seconds_are_one_hit_and_one_row(vidence, tmp_path):
    slide = Image.new("RGB", (640, 360), "white")
    ImageDraw.Draw(slide).text((60, 150), "The harbour is closed", "black", ImageFont.load_default(40))
    video = write_video(tmp_path / "a.mp4", 4, lambda _: slide, 2)
    video.with_suffix(".srt").write_text(SUBTITLES.format("The harbour is closed."))
    search = "search", "harbour closed", video, "--ocr", "default"
    (hit,) = vidence(*search, "--json").records[0]["hits"]
    sources = [one["source"] for one in (hit, *hit["also"])]
    assert {"speech", "screen_text"} <= set(sources) and all(one["score"] <= hit["score"] for one in hit["also"])
    (row,) = csv.DictReader(vidence(*search, "--csv").out.splitlines())
    assert row["source"] == sources[0] and f"{sources[1]}: The harbour is closed" in row["also"]


def test_index_list_search_and_remove(vidence, video):
    assert "empty" in vidence("list").err
    (indexed,) = vidence("index", video, "--json").records
    assert (indexed["video"], indexed["duration"], indexed["complete"]) == (str(video), 4, True)
    assert vidence("list", "--json").records == [indexed]
    assert vidence("list").out.split() == ["0:04", "indexed", "a.mp4"]
    (hit,) = vidence("search", "cafe opens", "--top", "1", "--json").records[0]["hits"]
    assert (hit["start"], hit["end"], hit["source"]) == (1, 3, "speech")
    assert "a.mp4" in vidence("search", "cafe", ".").out and "a.mp4" not in vidence("search", "cafe", "a.mp4").out
    assert "occurrence" in vidence("search", "cafe opens", "--every", "--no-check").out
    removed = vidence("remove", "absent.mp4", video, "--json")
    assert removed.status == 2 and removed.records == [
        {"video": str(video), "removed": True, "answers_removed": 0, "alerts_removed": 0}
    ]
    assert "library is empty" in vidence("search", "cafe").refusal()


def test_transcript_formats(vidence, video):
    assert vidence("transcript", video).out == "[0:01] The café opens\n"
    assert vidence("transcript", video, "--format", "srt").out == video.with_suffix(".srt").read_text("utf-8")
    assert vidence("transcript", video, "--format", "vtt").out.startswith("WEBVTT\n")
    assert vidence("transcript", video, "--json").records[0]["text"] == "The café opens"
    assert "No speech" in vidence("transcript", video, "--from", "3.5").err


def test_frames_need_no_library(vidence, tmp_path):
    records = vidence(
        "frames", write_video(tmp_path / "c.mp4", 3, clock), "2.55", "0:01", "--out", "o", "--json"
    ).records
    assert [(r["asked"], r["time"], r["path"]) for r in records] == [(2.55, 2.5, "o/2.500.png"), (1, 1, "o/1.000.png")]
    assert [read_clock(Image.open(record["path"])) for record in records] == [2.5, 1]
    assert not (tmp_path / "home").exists()


@pytest.mark.parametrize("command", [("index",), ("search", "red"), (*ASK, "Colour?")])
def test_one_bad_file_among_many_fails_alone(vidence, video, tmp_path, command):
    (tmp_path / "bad.mp4").write_text("not a video")
    (tmp_path / "hollow").mkdir()
    ran = vidence(*command, "bad.mp4", "absent.mp4", "hollow", video, "--json")
    assert ran.status == 2 and str(video) in json.dumps(ran.records[0])
    lines = ran.err.splitlines()
    assert len(lines) == 3 and all(name in ran.err for name in ("bad.mp4", "absent.mp4", "hollow"))


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (("ask", "What?", "absent.mp4"), "absent.mp4"),
        (("ask", "What?", "a.srt"), "a.srt"),
        (("ask", "What?", "x" * 5000), "xxx"),
        (("ask", "What?", ""), "path is empty"),
        (("ask", " ", "a.mp4"), "question is empty"),
        (("ask", "a.mp4"), "question comes first"),
        (("ask", "a.mp4", "What is it?"), "question comes first"),
        (("ask", "What", "is", "it?", "a.mp4"), "quotes"),
        (("search", "red", "car", "a.mp4"), "quotes"),
        (("ask",), "Give a question"),
        (("ask", "What?"), "library is empty"),
        (("ask", "What?", "a.mp4", "--from", "1:00"), "past the end of a.mp4, which is 0:04 long"),
        (("ask", "What?", "a.mp4", "--from", "3", "--to", "2"), "ends before it starts"),
        (("ask", "What?", "a.mp4", "--to", "soon"), "not a time"),
        (("ask", "What?", "a.mp4", "--strategy", "best"), "choose from auto"),
        ((*ASK, "What?", "a.mp4", "--set", "frame=3"), "it has frames"),
        ((*ASK, "What?", "a.mp4", "--set", "frames"), "NAME=VALUE"),
        (("ask", "What?", "a.mp4", "--max-calls", "-1"), "max_calls"),
        (("ask", "?" * (limits.QUESTION_CHARACTERS + 1), "a.mp4"), "longer than 10,000"),
        (("ask", "What?", "a.mp4", *["--choice=x"] * (limits.OPTIONS + 1)), "at most 200"),
        (("ask", "What?", "a.mp4", "--region", "10,10,200,200"), "not pixels"),
        (("ask", "What?", "--follow", "nope"), "no answer 'nope'"),
        (("ask", "What?", "a.mp4", "--json", "--csv"), "not both"),
        (("search", "--like", "a.mp4"), "is not a JPEG"),
        (("search", "--like", "absent.png", "a.mp4"), "cannot read"),
        (("search", "--like", "a.png", "a red van", "a.mp4"), "after --phrase"),
        (("search", "red", "a.mp4", "--region", "left"), "not a region"),
        (("search", "red", "a.mp4", "--clips", "a.mp4"), "is a file"),
        (("events", "a.mp4", "--detector", "none"), "set to none"),
        (("index", "a.mp4", "--objects", "--detector", "none"), "set to none"),
        (("clip", "a.mp4", "3", "2", "--out", "o.mp4"), "ends before it starts"),
        (("clip", "a.mp4", "9", "12", "--out", "o.mp4"), "past the end"),
        (("clip", "a.mp4", "1", "2", "--out", "o.avi"), "does not end in .mp4"),
        (("clip", "a.mp4", "1", "2", "--out", "a.mp4/o.mp4"), "cannot write"),
        (("clip", "a.mp4", "1", "2", "--out", "x" * 5000 + ".mp4"), "cannot write"),
        (("clip", "a.mp4", "@14:00", "@14:01", "--out", "o.mp4"), "recording time"),
        (("clip", ".", "1", "2", "--out", "o.mp4"), "folder"),
        (("search", "", "a.mp4"), "phrase is empty"),
        (("search", "red", "a.mp4", "--top", "0"), "--top"),
        (("index", "a.mp4", "--subtitles", "absent.srt"), "absent.srt"),
        (("transcript", "."), "is a folder"),
        (("frames", "a.mp4", "1", "99", "--out", "o"), "past the end"),
        (("frames", "a.mp4", "1", "--out", "a.mp4/o"), "cannot write"),
        (("frames", "~nobody-at-all/a.mp4", "1", "--out", "o"), "a.mp4"),
        (("check", "~nobody-at-all/a.zip"), "a.zip"),
        (("check", "x" * 5000), "xxx"),
        (("remove", "x" * 5000), "xxx"),
        (("show", "nope"), "no answer"),
        (("mcp", "--allow", "absent"), "not a folder"),
        (("serch",), "search"),
    ],
    ids=lambda value: " ".join(value)[:40] if isinstance(value, tuple) else "",
)
def test_bad_input_gets_one_line_before_any_work(vidence, video, monkeypatch, arguments, said):
    monkeypatch.setattr("vidence.index.indexer.Indexer.build", lambda *_: pytest.fail("it began to index"))
    assert said in vidence(*arguments).refusal()


def test_a_model_that_cannot_be_downloaded_gets_one_line(video, tmp_path):
    folders = {name: str(tmp_path / name) for name in ("VIDENCE_HOME", "HF_HOME", "XDG_CACHE_HOME")}
    environment = os.environ | folders | {"HF_HUB_OFFLINE": "1"}
    ran = process("-m", "vidence", "search", "red", video, "--json", env=environment)
    (line,) = ran.stderr.splitlines()
    assert (ran.returncode, ran.stdout) == (1, "") and "download" in line


@pytest.mark.parametrize(
    "name",
    ["-x.mp4", "a b%d[1]'\".mp4", "회의 😀.mp4", "concat:a.mp4", "line\nbreak\x1b[2J.mp4", os.fsdecode(b"caf\xe9.mp4")],
    ids=ascii,
)
def test_odd_file_names(vidence, video, tmp_path, name):
    try:
        video.rename(tmp_path / name)
    except OSError:
        pytest.skip("this file system refuses the name")
    (answer,) = vidence(*ASK, "--json", "--", "Colour?", name).records
    assert answer["evidence"][0]["video"] == str(tmp_path / name)
    for arguments in (("index", "."), ("search", "red"), ("show", answer["answer_id"]), ("list",)):
        ran = vidence(*arguments)
        assert ran.status == 0 and "\x1b" not in ran.out
    assert len(ran.out.splitlines()) == 1
    assert vidence("export", answer["answer_id"], "--out", "a.zip").status == 0
    assert vidence("check", "--", "a.zip", name).status == vidence("remove", "--", name).status == 0


def test_help_imports_nothing_heavy():
    script = """
import sys
from vidence import cli
assert not any(cli.run([*name, "--help"]) for name in [[], *([name] for name in cli.COMMANDS)])
heavy = {"av", "numpy", "torch", "pydantic", "PIL", "rich", "mcp", "fastapi", "sqlite3"}
sys.exit(", ".join(heavy & set(sys.modules)) or 0)
"""
    ran = process("-c", script)
    assert (ran.returncode, ran.stderr) == (0, "")
    assert all(f"Usage: vidence {name}" in ran.stdout for name in cli.COMMANDS)


def test_settings_come_from_flags_then_variables_then_the_file(vidence, video, tmp_path, monkeypatch):
    def viewer(*flags):
        return vidence(*ASK, "Colour?", video, "--json", *flags).records[0]["settings"]["viewer"]

    (tmp_path / "home").mkdir()
    (file := tmp_path / "home" / "settings.toml").write_text('viewer = "ollama:file"')
    assert viewer() == "ollama:file"
    monkeypatch.setenv("VIDENCE_MODEL", "ollama:variable")
    assert (viewer(), viewer("--viewer", "ollama:flag")) == ("ollama:variable", "ollama:flag")
    file.write_text("modle = 1")
    assert "modle is not a known name" in vidence("list").refusal()
