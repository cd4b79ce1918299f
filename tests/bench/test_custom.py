"""The user's own questions, as people and spreadsheets save them."""

import json

import pytest

from vidence import InputError, Span
from vidence.bench.benchmarks import BENCHMARKS
from vidence.bench.items import Item

CLEAN = 'video,question,A,B,C,answer,start,end\nride.mp4,"Café, or bar?",café,bar,,B,62.5,70\n'
EXPECTED = Item("1", "ride.mp4", "Café, or bar?", ("café", "bar"), "B", "bar", (Span(62.5, 70),))
LINE = {"video": "ride.mp4", "question": "Café, or bar?", "choices": ["café", "bar"], "answer": "bar"}


def load(folder, content, name="questions.csv"):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return BENCHMARKS["custom"].load(folder / name)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("é", "e\u0301"),
        f"My questions,,\n\n{CLEAN},,,,,,,\n\n",
        "sep=;\nVideo;Question;Option A;Option B;Correct answer;From;To\nride.mp4;Café, or bar?;café;bar;b;62,5;70",
        "file\tquestion\toptions\tanswer\tclues\tnotes\n ride.mp4 \tCafé, or bar?\tcafé | bar\tBAR\t1:02.5 – 1:10\tx",
        'id,video,question,option 1,option 2,answer,clues\n1.0,ride.mp4,"Café, or bar?",café,bar,B) bar,62.5-70',
    ],
)
def test_a_sheet_reads_the_same_however_it_was_saved(tmp_path, content):
    assert load(tmp_path, content) == [EXPECTED]


@pytest.mark.parametrize("clues", [[[62.5, 70]], [62.5, 70], [{"start": "1:02.5", "end": 70}], "1:02.5-1:10"])
def test_json_lines(tmp_path, clues):
    assert load(tmp_path, json.dumps(LINE | {"clues": clues}) + "\n\n", "q.jsonl") == [EXPECTED]


def test_open_unanswerable_and_unlabelled_questions(tmp_path):
    items = load(tmp_path, "video,question,answer\nv,Who?,Ana\nv,Why?,Not found\nv,How?,\n")
    assert [(item.reference, item.answerable) for item in items] == [("Ana", True), (None, False), (None, True)]


def test_a_kind_is_one_kind_however_it_is_typed(tmp_path):
    items = load(tmp_path, "video,question,kind\nv,Who?,Small detail\nv,Why?,small  detail.\n")
    assert {item.groups["kind"] for item in items} == {("Small detail",)}


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("v,Which?,B,A,,A,,", "line 2: the answer 'A' could be option A or B"),
        ("v,Which?,x,y,,z,,", "neither an option's letter nor its text"),
        ("v,Which?,x,,z,x,,", "option B is empty"),
        ("v,,x,y,,x,,", "there is no question"),
        ("v,Which?,x,y,,x,9,", "needs a start and an end"),
        ("v,Which?,x,y,,x,9,3", "does not end after it starts"),
        ('v,Which?,x,y,,x,1,"1,234"', "could be thousands or decimals"),
        ("v,Red, or blue?,x,y,,x,1,2", "more cells than the header"),
        ('v,"Which?,x,y,,x,1,2\nv,Who?,x,y,,x,1,2', "line 2: .*quote"),
        (f"v,{'?' * 20_000},x,y,,x,1,2", "longer than 10,000 characters"),
    ],
    ids=range(10),
)
def test_what_is_ambiguous_or_wrong_is_named(tmp_path, rows, cause):
    with pytest.raises(InputError, match=cause):
        load(tmp_path, f"video,question,A,B,C,answer,start,end\n{rows}\n")
