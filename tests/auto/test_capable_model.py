"""The loop's branches, with a scripted model over a real index."""

import pytest
from support.scripted import ScriptedModel, text_of

pytestmark = pytest.mark.models

QUESTION, COLOURS = "What colour is the astronaut's suit?", ["White", "Orange"]


def plan(kind="detail", scenes=("an astronaut",), words="", part="any", at=None):
    return {"kind": kind, "scenes": list(scenes), "words": words, "part": part, "at": at}


def look(outcome="answered", answer="B", start="0:18", end="0:21", source="picture", moment=1):
    cited = [{"moment": moment, "start": start, "end": end, "source": source, "text": "a suit"}]
    return {"observed": "private reasoning", "outcome": outcome, "answer": answer, "rivals": [], "cited": cited}


def ruling(answer="A", support="full", moments=(1,)):  # the check lists answers alphabetically: A is Orange
    return {"observed": "An orange suit.", "answer": answer, "support": support, "moments": list(moments)}


def test_a_confirmed_answer_stops_the_loop_and_the_check_sees_no_reasoning(scripted):
    model = ScriptedModel(Plan=plan(), Look=look(), Ruling=ruling())
    answer = scripted(model).ask(QUESTION, choices=COLOURS)
    assert (answer.status, answer.choice, answer.usage.model_calls) == ("verified", "B", 3)
    assert [(item.start, item.end) for item in answer.evidence] == [(18, 21)]
    assert {h.claim: h.verdict for h in answer.hypotheses} == {"Orange": "supported", "White": "contradicted"}
    (check,) = model.asked("Ruling")
    assert "private reasoning" not in text_of(check)
    assert all(17.8 <= frame.time <= 21 for frame in check.frames)


def test_a_closer_look_has_more_frames_of_less_time(scripted):
    model = ScriptedModel(Plan=plan(), Look=[look("look closer"), look()], Ruling=ruling())
    assert scripted(model).ask(QUESTION, choices=COLOURS).status == "verified"
    closer = model.asked("Look")[1].frames
    assert len(closer) == 10
    assert all(16 <= frame.time <= 23 for frame in closer)


def test_a_rejected_answer_is_kept_unchanged_when_nothing_better_is_found(scripted):
    model = ScriptedModel(Plan=plan(), Look=[look(answer="A"), look("not here")], Ruling=ruling())
    answer = scripted(model).ask(QUESTION, choices=COLOURS)
    assert (answer.status, answer.answer) == ("unverified", "White")
    assert len(model.asked("Look")) > 1


def test_partial_support_is_partial(scripted):
    model = ScriptedModel(Plan=plan(), Look=look(), Ruling=ruling(support="partial"))
    assert scripted(model).ask(QUESTION, choices=COLOURS).status == "partial"


def test_not_found_keeps_the_best_letter_and_shows_the_nearest(scripted):
    answer = scripted(ScriptedModel(Plan=plan(), Look=look("not here"))).ask(QUESTION, choices=COLOURS)
    assert (answer.status, answer.answer, answer.choice, answer.evidence) == ("not_found", None, "B", [])
    assert answer.nearest[0].start == pytest.approx(16, abs=0.5)
    assert answer.coverage.searched_seconds == pytest.approx(40, abs=0.3)


def test_a_time_outside_what_was_shown_is_not_cited(scripted):
    model = ScriptedModel(Plan=plan(), Look=look(start="9:00", end="9:10"), Ruling=ruling())
    (cited,) = scripted(model).ask(QUESTION, choices=COLOURS).evidence
    assert (cited.start, cited.end) == pytest.approx((16, 24), abs=0.5)


def test_prose_gives_no_answer_and_is_not_called_not_found(scripted):
    answer = scripted(ScriptedModel(Plan="Let me think.", Look="It is hard to say.")).ask(QUESTION, choices=COLOURS)
    assert (answer.status, answer.answer, answer.choice) == ("unverified", None, None)


def test_a_limit_gives_the_answer_so_far(scripted):
    answer = scripted(ScriptedModel(Plan=plan(), Look=look()), max_calls=2).ask(QUESTION, choices=COLOURS)
    assert (answer.status, answer.answer) == ("unverified", "Orange")
    assert "2 model calls" in answer.stopped


def test_with_the_check_off_nothing_is_verified(scripted):
    answer = scripted(ScriptedModel(Plan=plan(), Look=look()), check=False).ask(QUESTION, choices=COLOURS)
    assert (answer.status, answer.evidence[0].verdict) == ("unverified", "unchecked")


def test_a_quotation_is_the_videos_own_words_and_steering_lines_are_never_shown(scripted):
    model = ScriptedModel(
        Plan=plan(scenes=["a delivery"], words="The delivery has been moved to another day."),
        Look=look(answer="Thursday", start="0:09.5", end="0:11", source="speech"),
        Ruling=ruling(),
    )
    (cited,) = scripted(model).ask("Which day is the delivery?").evidence
    assert (cited.start, cited.end, cited.text) == (9, 12, "The delivery has been moved to Thursday.")
    assert not any("Monday" in text_of(request) for request in model.requests)


def test_a_claim_about_the_whole_video_needs_a_search_of_it(scripted):
    model = ScriptedModel(Plan=plan(), Look=look(answer="Yes"), Ruling=ruling())
    assert scripted(model).ask("Does the astronaut always smile?").status == "partial"


def test_a_count_comes_from_the_confirmed_occurrences(scripted):
    def sighting(request):
        return {"observed": "", "present": all(not 8 <= frame.time < 31.9 for frame in request.frames)}

    model = ScriptedModel(Plan=plan("times", ["a cat"]), Sighting=sighting, Look=look(answer="Twice"))
    answer = scripted(model).ask("How often is there a cat?")
    assert (answer.status, len(answer.evidence)) == ("verified", 2)
    assert "2 separate occurrences" in text_of(model.asked("Look")[0])


def test_a_summary_comes_from_the_outline(scripted):
    model = ScriptedModel(
        Plan=plan("whole"),
        Heading={"title": "Photographs", "summary": "Slow zooms."},
        Overview={"answer": "A tour in photographs.", "chapters": [1, 99]},
        Ruling=ruling(),
    )
    answer = scripted(model).ask("What is this video about?")
    assert (answer.answer, len(answer.evidence)) == ("A tour in photographs.", 1)
    assert "Slow zooms." in text_of(model.asked("Overview")[0])
