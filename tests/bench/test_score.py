"""`vidence score`, on prediction files from elsewhere."""

import json

import pytest
from support.bench import looking_model, write_benchmark


@pytest.fixture
def score(vidence, questions, tmp_path):
    def run(text, *words, status=0):
        (tmp_path / "replies.jsonl").write_text(text, newline="")
        return vidence("score", "cgbench", questions, tmp_path / "replies.jsonl", *words, status=status)

    return run


ASK_LINE = json.dumps({"id": 0, "choice": "A", "status": "verified", "evidence": [{"start": 3, "end": 5}]})


def test_ask_lines(score, vidence):
    figures = score(f"\ufeff{ASK_LINE}\r\n\r\n", "--json")
    expected = {
        "accuracy": 33.33,
        "miou": 16.67,
        "rec_at_iou": 33.33,
        "acc_at_iou": 33.33,
        "questions": 3,
        "missing": 2,
    }
    assert figures.items() >= expected.items()
    assert score(ASK_LINE, "--json", "--rules", "official")["accuracy"] == 100
    score(ASK_LINE)
    assert vidence.out.split()[:2] == ["Accuracy", "33.33"]


def test_answers_and_intervals_in_two_files(score, tmp_path):
    (tmp_path / "where.json").write_text(json.dumps({"0": [[3, 7]], "1": '{"result": [[24, 27]]}'}))
    assert score('{"0": "A", "1": "A"}', "--json")["miou"] is None
    figures = score('{"0": "A", "1": "A"}', "--json", "--intervals", tmp_path / "where.json")
    assert (figures["miou"], figures["acc_at_iou"]) == (66.67, 33.33)


def test_the_judge_looks_only_when_the_words_leave_it_unsure(score, vidence, questions, tmp_path):
    records = json.loads(write_benchmark(questions.parent, copies=2).read_text())
    questions.write_text(json.dumps(records[:5]))
    (tmp_path / "open.json").write_text(json.dumps(dict.fromkeys(range(5), '{"result": "scarlet"}')))
    words = ["--open", tmp_path / "open.json", "--videos", questions.parent, "--json"]
    assert score(ASK_LINE, *words)["open_accuracy"] == 0
    assert "--judge" in vidence.err

    marks = ("same", "different", "unsure", "yes", "unsure", "no", "same")
    vidence.model = looking_model(Mark=[{"mark": mark} for mark in marks])
    figures = score(ASK_LINE, *words, "--judge", "local:judge")
    assert (figures["open_accuracy"], figures["open_judge_calls"], figures["open_judge_needed_frames"]) == (60, 7, 40)
    assert [len(request.frames) for request in vidence.model.requests] == [0, 0, 0, 32, 0, 32, 0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"choice": "A"}', "line 1: there is no `id`"),
        ('{"id": 0, "choice": "A"}\n{"id": 0, "choice": "B"}', "line 2: question 0 is answered twice"),
        ('{"id": 0, "guess": "A"}', "no `choice`"),
        ('{"id": "q0", "choice": "A"}', "it has ids like 'q0', not '0'"),
        (f'{ASK_LINE}\n{{"id": 1, "cho', "line 2: not valid JSON"),
    ],
)
def test_a_bad_file_gets_one_line(score, vidence, text, cause):
    score(text, status=2)
    assert cause in vidence.err
    assert vidence.err.count("\n") == 1
