"""Each published format, on small made-up files, and its submission file read back."""

import json

import pyarrow
import pytest
from pyarrow import parquet

from vidence import InputError, Span
from vidence.bench.benchmarks import BENCHMARKS, benchmark_named
from vidence.bench.items import Item
from vidence.bench.scoring import Scorer
from vidence.bench.submissions import read_predictions
from vidence.bench.videos import Shelf, listed_subtitles

COLOURS = ["red", "green", "blue", "grey", "pink"]
LETTERED = ["A. red", "B. green", "C. blue", "D. grey"]
NEXT_HEADER = "frame_count,width,height,question,answer,qid,type,a0,a1,a2,a3,a4"
NEXT_ROW = "77,30,640,480,Which colour?,{},{},{},red,green,blue,grey,pink"
ASKED = {"question": "Which colour?"}

FILES = {
    "cgbench": {
        "mini.json": [
            ASKED
            | {"qid": 9, "video_uid": "v", "choices": COLOURS, "answer": "blue", "right_answer": "C"}
            | {"clue_intervals": [[1, 2.5]], "domain": "Art", "sub_category": "Entity", "duration": 60}
        ]
    },
    "lvbench": {
        "video_info.meta.jsonl": {
            "key": "v",
            "qa": [
                {"uid": 9, "question": "Which colour?\n(A) red\n(B) green\n(C) blue\n(D) grey", "answer": "C"}
                | {"question_type": ["reasoning", "summarization"], "time_reference": "00:15-01:00:19"}
            ],
        }
    },
    "videomme": {
        "test.parquet": [
            ASKED
            | {"video_id": "001", "videoID": "v", "question_id": "001-1", "options": LETTERED, "answer": "C"}
            | {"duration": "long", "domain": "Art", "sub_category": "Opera", "task_type": "Counting"}
        ]
    },
    "mlvu": {
        "2_needle.json": [
            ASKED
            | {"video": "v.mp4", "duration": 60, "candidates": COLOURS[:4], "answer": "blue"}
            | {"question_type": "findNeedle"}
        ]
    },
    "longvideobench": {
        "lvb_val.json": [
            ASKED
            | {"id": "v_0", "video_path": "v.mp4", "subtitle_path": "v_en.json", "candidates": COLOURS}
            | {"correct_choice": 2, "duration": 60, "duration_group": 60, "question_category": "S2E"}
            | {"starting_timestamp_for_subtitles": 100}
        ]
    },
    "egoschema": {
        "questions.json": [ASKED | {"q_uid": "v"} | {f"option {n}": text for n, text in enumerate(COLOURS)}],
        "subset_answers.json": {"v": 2},
    },
    "nextqa": {"val.csv": f"video,{NEXT_HEADER}\n{NEXT_ROW.format(2, 4, 'TP')}\n"},
    "intentqa": {"test.csv": f"video_id,{NEXT_HEADER},action\n{NEXT_ROW.format(2, 4, 'CW')},run\n"},
    "nextgqa": {
        "test.csv": f"video_id,{NEXT_HEADER}\n{NEXT_ROW.format('blue', 4, 'CH')}\n",
        "gsub_test.json": {"77": {"duration": 30, "fps": 30, "location": {"4": [[-0.2, 3], [9, 12]]}}},
    },
    "egomem": {
        "EgoMem.json": [
            ASKED | {"videoID": "v", "question_id": "1", "type": "Detail", "options": LETTERED, "answer": "C"}
        ]
    },
}


def written(folder, files):
    for name, content in files.items():
        if name.endswith(".parquet"):
            parquet.write_table(pyarrow.Table.from_pylist(content), folder / name)
        else:
            (folder / name).write_text(content if isinstance(content, str) else json.dumps(content))
    return folder / next(iter(files))


def loaded(folder, name):
    return BENCHMARKS[name].load(written(folder, FILES[name]))


@pytest.mark.parametrize(
    ("name", "key", "video", "kinds", "clues"),
    [
        ("cgbench", "9", "v", ("Entity",), [(1, 2.5)]),
        ("lvbench", "9", "v", ("reasoning", "summarization"), [(15, 3619)]),
        ("videomme", "001-1", "v", ("Counting",), []),
        ("mlvu", "2_needle_0", "2_needle/v.mp4", ("findNeedle",), []),
        ("longvideobench", "v_0", "v.mp4", ("S2E",), []),
        ("egoschema", "v", "v", None, []),
        ("nextqa", "77_4", "77", ("temporal",), []),
        ("intentqa", "77_4", "77", ("causal",), []),
        ("nextgqa", "77_4", "77", ("causal",), [(-0.2, 3), (9, 12)]),
        ("egomem", "1", "v", ("detail",), []),
    ],
)
def test_every_format_gives_the_same_question(tmp_path, name, key, video, kinds, clues):
    (item,) = loaded(tmp_path, name)
    assert (item.question, item.choices[:4], item.letter) == ("Which colour?", tuple(COLOURS[:4]), "C")
    assert (item.key, item.video, item.groups.get("kind")) == (key, video, kinds)
    assert item.clues == tuple(Span(*clue) for clue in clues)


@pytest.mark.parametrize("name", [name for name, benchmark in BENCHMARKS.items() if benchmark.submission])
@pytest.mark.parametrize(("reply", "accuracy"), [({"choice": "C"}, 100), ({"choice": "A"}, 0), ({"error": "x"}, 0)])
def test_a_submission_scores_as_the_replies_did(tmp_path, name, reply, accuracy):
    items, benchmark = loaded(tmp_path, name), BENCHMARKS[name]
    path = written(tmp_path, benchmark.submission(items, {items[0].key: reply}))
    figures = Scorer(benchmark).figures(items, read_predictions(path))
    assert (figures["accuracy"], figures["missing"], figures["unparsable"]) == (accuracy, 0, "error" in reply)


def test_lvbench_counts_a_question_in_each_of_its_kinds(tmp_path):
    result = BENCHMARKS["lvbench"].submission(loaded(tmp_path, "lvbench"), {"9": {"choice": "C"}})["result.json"]
    assert result == {"KIR": 0, "EU": 0, "Sum": 1, "ER": 0, "Rea": 1, "TG": 0, "Overall": 1}


def test_mlvu_averages_tasks_and_an_answer_that_is_no_option_is_missed(tmp_path):
    (record,) = FILES["mlvu"]["2_needle.json"]
    counts = [record | {"question_type": "count", "answer": answer} for answer in ("blue", "mauve", "red", "red")]
    written(tmp_path, FILES["mlvu"] | {"4_count.json": counts, "9_summary.json": [{"video": "v.mp4"}]})
    items = BENCHMARKS["mlvu"].load(tmp_path)
    replies = read_predictions(written(tmp_path, {"replies": {item.key: "C" for item in items}}))
    figures = Scorer(BENCHMARKS["mlvu"]).figures(items, replies)
    assert (figures["accuracy"], figures["m_avg"]) == (40, 62.5)


def test_a_withheld_answer_is_not_marked(tmp_path):
    items = BENCHMARKS["egoschema"].load(written(tmp_path, FILES["egoschema"] | {"subset_answers.json": {}}))
    figures = Scorer(BENCHMARKS["egoschema"]).figures(items, {})
    assert (figures["accuracy"], figures["unlabelled"]) == (None, 1)


def test_a_subset_is_by_id_or_by_row_but_a_numeric_id_is_never_a_row(tmp_path):
    rows = "".join(f"{NEXT_ROW.format(2, qid, 'CW')}\n" for qid in (5, 6, 7))
    path = written(tmp_path, {"val.csv": f"video,{NEXT_HEADER}\n{rows}", "some": "2\r\n77_5\r\n\r\n", "row": "0"})
    assert [item.key for item in BENCHMARKS["nextqa"].load(path, tmp_path / "some")] == ["77_7", "77_5"]
    with pytest.raises(InputError, match="line 1: no question has the id '0'"):
        BENCHMARKS["cgbench"].load(written(tmp_path, FILES["cgbench"]), tmp_path / "row")


@pytest.mark.parametrize(
    ("name", "files", "cause"),
    [
        ("cgbench", FILES["egomem"], "record 1: there is no 'qid' field"),
        ("cgbench", {"a.json": FILES["cgbench"]["mini.json"] * 2}, "two questions have the id '9'"),
        ("cgbench", {"a.json": ""}, "has no questions"),
        ("cgbench", {"a.json": [FILES["cgbench"]["mini.json"][0] | {"question": None}]}, "question is empty"),
        ("cgbench", {"a.json": "[]"}, "has no questions"),
        ("cgbench", {"a.json": '[\n{"qid": 1,}]'}, "line 2: not valid JSON"),
        ("nextgqa", {"test.csv": FILES["nextgqa"]["test.csv"]}, "put gsub_test.json beside"),
        ("nextqa", {"val.csv": f"video,{NEXT_HEADER}\n{NEXT_ROW.format(5, 4, 'TP')}"}, "line 2: the answer 5"),
        ("Video-MME", {"a.xlsx": "PK"}, "is a workbook"),
        ("tvqa", {"a.json": "[]"}, "no benchmark 'tvqa'"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, name, files, cause):
    with pytest.raises(InputError, match=cause):
        benchmark_named(name).load(written(tmp_path, files))


def test_longvideobench_subtitles_are_shifted_to_the_video(tmp_path):
    lines = [
        {"timestamp": [10, 20], "text": "before the cut"},
        {"start": "0:01:41.500", "end": "0:01:43.000", "line": "first"},
        {"timestamp": [150.0, None], "text": "last"},
    ]
    item = Item("1", "v", "?", duration=60, subtitle_shift=100)
    assert listed_subtitles(written(tmp_path, {"v.json": lines}), item) == (
        "1\n00:00:01,500 --> 00:00:03,000\nfirst\n\n2\n00:00:50,000 --> 00:01:00,000\nlast\n"
    )


def test_videos_are_found_by_name_in_any_folder(tmp_path):
    for name in ("0001/77.mp4", "0001/77.srt", "Cafe\u0301 v1.2.MOV", "count/v.mp4", "order/v.mp4"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "count/loop").symlink_to(tmp_path)
    shelf = Shelf(tmp_path)
    assert shelf.find("77") == shelf.find("C:/Users/me/77.mp4") == tmp_path / "0001/77.mp4"
    assert shelf.find("café v1.2").suffix == ".MOV"
    assert shelf.find("video/order/v") == tmp_path / "order/v.mp4"
    assert shelf.find("78") is shelf.find("x" * 999) is None
    with pytest.raises(InputError, match="could be"):
        shelf.find("v")
