"""What a capable viewer and checker are shown and told."""

import pytest
from support.scripted import ScriptedModel, text_of

pytestmark = pytest.mark.models

QUESTION = "What colour is the astronaut's suit?"
PLAN = {"kind": "detail", "scenes": ["an astronaut"], "words": "", "part": "any", "at": None}
CITED = {"moment": 1, "start": "0:00", "end": "0:40", "source": "picture", "text": "a suit"}
LOOK = {"observed": "A suit.", "outcome": "answered", "answer": "Orange", "rivals": [], "cited": [CITED]}


def test_the_check_gets_no_frame_twice_and_its_doubt_reaches_the_closer_look(scripted):
    ruling = {"observed": "The suit is in shadow.", "answer": "A", "support": "partial", "moments": [1]}
    model = ScriptedModel(Plan=PLAN, Look=LOOK, Ruling=ruling)
    scripted(model).ask(QUESTION)
    assert len({frame.time for frame in model.asked("Ruling")[0].frames}) == 6
    assert ["in shadow" in text_of(request) for request in model.asked("Look")[:2]] == [False, True]


def test_not_found_is_explained_by_the_look_at_the_best_matches(scripted):
    looks = [LOOK | {"observed": text, "outcome": "not here"} for text in ("No helmet is worn.", "Only a cat.")]
    model = ScriptedModel(Plan=PLAN, Look=looks)
    assert "No helmet is worn." in scripted(model).ask(QUESTION).explanation
    assert len(model.asked("Look")) > 1
