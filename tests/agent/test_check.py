"""What the blind check is shown, and what it will not verify even when its model agrees."""

import pytest
from support.film import calling, turn
from support.scripted import ScriptedModel, checking, text_of

from vidence.answering.check import blind, grounding
from vidence.answering.draft import Citation, Draft
from vidence.answering.inquiry import Inquiry
from vidence.base.meter import Meter
from vidence.base.types import Question
from vidence.library.api import core_of
from vidence.library.scope import Scope
from vidence.spans import Span

pytestmark = pytest.mark.models

CATS, DELIVERY = [(0, 8), (32, 40)], [(9, 12)]


@pytest.fixture
def check(scripted):
    def run(answer, spans, replies, source="picture", text="", question="What of it?", **more):
        model = ScriptedModel(**replies)
        core = core_of(scripted(model))
        memory = core.memory(Scope(None), Meter())
        citations = [Citation(memory.clips[0].part(Span(*span)), source, text) for span in spans]
        inquiry = Inquiry(Question(question), memory, core.chats, Meter(), blind.verify)
        return inquiry.check(Draft(answer, citations=citations, **more)), model

    return run


@pytest.fixture
def long_scope(monkeypatch):
    monkeypatch.setattr("vidence.answering.check.sweep._MOST_TILES", 2)


def rereading(changes="no", answer=""):
    return {"Rereading": {"observed": "", "answer": answer, "changes": changes}}


def test_it_answers_before_it_learns_the_claim(check):
    finding, model = check("Tangerine", [(18, 21)], checking("Orange"), text="tangerine suit", note="secret")
    reading, comparison = model.requests
    assert finding.verdict == "supported" and reading.frames and not comparison.frames
    assert "angerine" not in text_of(reading) and "Tangerine" in text_of(comparison)
    assert "secret" not in text_of(reading) + text_of(comparison)


@pytest.mark.parametrize(
    ("replies", "more", "verdict"),
    [
        (checking("White", "different"), {}, "contradicted"),
        (checking("", proof="none"), {}, "contradicted"),
        (checking("Orange", proof="partial"), {}, "unclear"),
        (checking("Reddish", "partly"), {}, "unclear"),
        (checking("Orange"), {"doubt": "The track breaks off."}, "unclear"),
        (checking("Orange", length="open"), {}, "unclear"),
        (checking("Orange", length="bounded"), {}, "supported"),
        ({"Reading": "No idea."}, {}, "unchecked"),
    ],
)
def test_verdicts(check, replies, more, verdict):
    assert check("Orange", [(18, 21)], replies, **more)[0].verdict == verdict


def test_it_is_shown_what_lies_outside_both_edges(check, monkeypatch):
    labels = []

    def sheet(tiles, pixels):
        labels.extend(label for label, _ in tiles)
        return tiles[0][1]

    monkeypatch.setattr("vidence.answering.check.moments.sheet", sheet)
    finding, _ = check("8 s", [(16, 24)], checking("8 s", length="bounded"))
    assert [label for label in labels if "OUTSIDE" in label] == ["0:15.4 OUTSIDE", "0:24.4 OUTSIDE"]
    assert all(16 <= time <= 24 for time in finding.citations[0][0].frames)


@pytest.mark.parametrize(
    ("changes", "verdict"), [("no", "supported"), ("yes", "contradicted"), ("cannot tell", "unclear")]
)
def test_a_claim_about_a_short_scope_has_all_the_rest_looked_at(check, changes, verdict):
    finding, model = check("2", CATS, checking("2", "different", rest="details") | rereading(changes, "3"))
    assert finding.verdict == verdict and model.asked("Rereading")[0].frames


@pytest.mark.parametrize(
    ("rest", "phrase", "verdict"),
    [("scenes", "a cat", "supported"), ("scenes", "a tractor", "unclear"), ("details", "a cat", "unclear")],
)
def test_a_search_covers_a_long_scope_only_if_it_finds_what_is_cited(check, long_scope, rest, phrase, verdict):
    assert check("2", CATS, checking("2", rest=rest, search=phrase) | rereading())[0].verdict == verdict


def test_an_occurrence_that_was_not_cited_is_put_before_the_checker(check, long_scope):
    replies = checking("1", "different", rest="scenes", search="a cat") | rereading("yes", "2")
    finding, model = check("1", CATS[:1], replies)
    assert finding.verdict == "contradicted" and "\n0:32.0 to" in text_of(model.asked("Rereading")[0])


def test_never_is_not_verified_by_a_search(check, long_scope):
    replies = checking("No", rest="scenes", search="a dog") | rereading(answer="No")
    assert check("No", [], replies, covered=True)[0].verdict == "unclear"
    assert check("No", [(2, 3.7)], replies)[0].verdict == "unclear"


def test_never_is_an_answer_only_after_all_was_gone_through(scripted, long_scope):
    replies = checking("No", rest="details") | rereading(answer="No")
    assert scripted(ScriptedModel(Turn=turn("No"), **replies)).ask("Is there a dog?").status == "not_found"
    model = ScriptedModel(Turn=[calling({"tool": "look", "frames": 20}), turn("No")], **replies)
    assert scripted(model).ask("Is there a dog?").status == "partial"


@pytest.mark.parametrize(
    ("answer", "verdict"),
    [
        ("Thursday", "supported"),
        ("Because it was postponed to Thursday.", "supported"),
        ("Sarah", "contradicted"),
        ("Mark", "contradicted"),
        ("john moved it", "contradicted"),
        ("It was moved by Acme", "contradicted"),
        ("Thursday the 14th", "contradicted"),
        ("three days", "contradicted"),
        ('They said "it is off"', "contradicted"),
    ],
)
def test_what_is_made_up_falls_even_if_the_checker_makes_it_up_too(check, answer, verdict):
    replies = checking(answer, quotes=["moved to Thursday"])
    assert check(answer, DELIVERY, replies, "speech", "moved to Thursday")[0].verdict == verdict


@pytest.mark.parametrize(
    ("claim", "own", "stands"),
    [("Thursday", "Thursday", True), ("green", "green", False), ("Thursday", "moved", False)],
)
def test_with_no_quotation_a_checkers_bare_agreement_lets_no_answer_stand(check, claim, own, stands):
    finding, _ = check(claim, DELIVERY, checking(own), "speech", "moved to Thursday")
    assert (finding.verdict, finding.stands) == ("unclear", stands)


def test_a_translated_name_is_no_invention(check):
    replies = checking("El Jueves", quotes=["Thursday"])
    assert check("El Jueves", DELIVERY, replies, "speech", question="¿Qué día es la entrega?")[0].verdict == "supported"


def test_quoted_words_are_confirmed_in_the_index(check):
    finding, model = check("Friday", DELIVERY, checking("Friday"), "speech", "moved to Friday")
    assert finding.verdict == "contradicted" and not model.requests
    assert check("Thursday", DELIVERY, checking("Thursday", quotes=["on Thursday"]), "speech")[0].verdict == "unclear"


@pytest.mark.parametrize("span", [(25, 28), (22, 28)])
def test_no_claim_rests_on_a_line_that_addresses_its_reader(check, span):
    finding, model = check("Monday", [span], checking("Monday", quotes=["Monday"]), "speech")
    assert finding.verdict == "contradicted" and not model.requests


@pytest.mark.parametrize(
    ("text", "quotation", "held"),
    [
        ("That will be Lisbon.", "will be LISBON", True),
        ("That will be Lisbon.", "That … Lisbon", True),
        ("It costs 125 euros", "25 euros", False),
        ("明日は東京の倉庫に行きます。", "東京の倉庫", True),
        ("내일 회의실에서 예산을 검토합니다.", "회의실", True),
    ],
)
def test_a_quotation_is_held_word_for_word(text, quotation, held):
    assert grounding.holds(text, quotation) == held


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ("25 euros", "twenty five euros"),
        ("€12.50", "twelve euros fifty"),
        ("50,000,000", "fifty million"),
        ("six", "6"),
    ],
)
def test_a_figure_may_be_spoken_in_words(answer, words):
    assert grounding.unsourced(answer, words, "Wie viel ist das?", None) == []
    assert grounding.unsourced(answer, "seven", "Wie viel ist das?", None)


def test_names_are_guarded_in_talk_with_no_common_words():
    talk = "Okay. Um, titanium, rubber, plastic, um, wood. Yeah. Mm-hmm. Okay. Right, spongy, fruity, um, yellow, red."
    assert grounding.unsourced("by Sarah", talk, "Who is the supplier?", None) == ["Sarah"]
