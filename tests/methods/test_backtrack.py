import pytest
from support.methods import answer, cited, prompts_for, recorded, see
from support.scripted import ScriptedModel

pytestmark = pytest.mark.models

GRAIN = {"coarse_seconds": 10, "fine_seconds": 5, "periods": 1}
UNSURE, SURE = answer("Green", ["0:30-0:40"], confident=False), answer(confident=True)


def script(*periods, whole=False, **more):
    replies = {
        "Narrowing": {"reason": "Late.", "whole_video": whole, "periods": ["9:00-9:10", "0:40-0:50"]},
        "Revisit": [{"reason": "Closer.", "period": period, "instruction": "Mind the hue."} for period in periods],
        "Attempt": UNSURE,
        "Conclusion": answer(),
        "text": see,
    }
    return ScriptedModel(**replies | more)


def depths(result):
    found = [caption["depth"] for captions in recorded(result, "captions") for caption in captions]
    return {depth: found.count(depth) for depth in found}


def test_it_narrows_to_a_period_and_its_neighbours_and_stops_when_confident(film):
    model = script(Attempt=SURE)
    result = film.ask(model, "backtrack", GRAIN)
    memory = prompts_for(model, "Attempt")[0]
    assert [f"0:{n}0-" in memory.replace("runs 0:00-", "") for n in range(6)] == [False] * 3 + [True] * 3
    assert (result.answer, cited(result), recorded(result, "rounds")) == ("Blue", [(40, 45)], [0])
    assert not model.asked("Revisit") and not model.asked("Conclusion")


def test_a_question_on_the_whole_video_keeps_every_period(film):
    model = script(whole=True, Attempt=SURE)
    film.ask(model, "backtrack", GRAIN)
    assert prompts_for(model, "Attempt")[0].count(' picture: "') == 6


def test_breadth_then_depth_captions_again_under_the_instruction(film):
    model = script("0:40-0:50", "0:45-0:50", Attempt=[UNSURE, UNSURE, SURE])
    result = film.ask(model, "backtrack", GRAIN)
    again = [request for request in model.asked("text") if "Mind the hue." in request.parts[-1]]
    assert [len(request.frames) for request in again] == [10, 10, 10, 10, 2, 2, 2, 2, 2]
    assert depths(result) == {"coarse": 7, "fine": 3, "ultra_fine": 5}
    assert max(recorded(result, "rounds")) == 2 and not recorded(result, "forced")


def test_after_five_rounds_the_answer_is_forced_from_all_the_memory(film):
    model = script("0:30-0:40", "0:40-0:50", "0:50-1:00", "0:40-0:45", "0:45-0:50", "0:50-0:55")
    result = film.ask(model, "backtrack", GRAIN)
    assert (len(model.asked("Revisit")), max(recorded(result, "rounds")), recorded(result, "forced")) == (5, 5, [True])
    assert "A red wall." in prompts_for(model, "Conclusion")[0]


def test_a_period_outside_the_video_or_already_explored_costs_a_round(film):
    model = script("7:00-7:10", "0:40-0:50", "0:40-0:50")
    result = film.ask(model, "backtrack", GRAIN | {"rounds": 3})
    assert depths(result) == {"coarse": 7, "fine": 2}
    assert sum("was lost" in step.text for step in result.trace) == 2


def test_a_confident_no_does_not_end_the_search(film):
    model = script("0:40-0:50", Attempt=answer("", (), confident=True), Conclusion=answer("", ()))
    result = film.ask(model, "backtrack", GRAIN | {"rounds": 1})
    assert (result.status, len(model.asked("Revisit"))) == ("not_found", 1)


@pytest.mark.parametrize(
    ("options", "made"),
    [
        ({"depth": "summary"}, {"coarse": 6, "summary": 1}),
        ({"rounds": 0}, {"coarse": 6}),
        ({"depth": "coarse"}, {"coarse": 7}),
        ({"depth": "fine"}, {"coarse": 7, "fine": 2}),
    ],
)
def test_the_ablations_stop_at_their_depth(film, options, made):
    assert depths(film.ask(script("0:40-0:50", "0:45-0:50"), "backtrack", GRAIN | options)) == made


def test_the_grain_follows_the_length_of_the_video(film):
    model = script("0:30-1:00", Attempt=[UNSURE, SURE])
    assert depths(film.ask(model, "backtrack")) == {"coarse": 3, "fine": 6}


def test_a_limit_on_frames_keeps_what_was_captioned_and_still_answers(film):
    model = script("0:40-0:50")
    result = film.ask(model, "backtrack", GRAIN | {"captions": "all"}, max_frames=75)
    assert (result.answer, result.stopped) == ("Blue", "reached the limit of 75 frames")
    assert depths(result) == {"coarse": 7}
