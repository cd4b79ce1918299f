"""A question that the speech answers waits for no picture, and gets the same answer once they are indexed."""

from dataclasses import asdict

import pytest
from PIL import Image, ImageDraw, ImageFont
from support.media import write_video

from vidence import Library

pytestmark = pytest.mark.models
SAID = """1
00:00:01,000 --> 00:00:04,000
The bridge was opened in 1932.

2
00:00:05,000 --> 00:00:08,000
It carries a railway and a footpath.
"""


def slide(_time):
    image = Image.new("RGB", (640, 360), "white")
    ImageDraw.Draw(image).text((60, 150), "The toll is 14 dollars", "black", ImageFont.load_default(40))
    return image


@pytest.fixture
def talk(tmp_path):
    video = write_video(tmp_path / "talk.mp4", 10, slide, 2)
    video.with_suffix(".srt").write_text(SAID)
    return video


@pytest.fixture
def library(tmp_path):
    with Library(tmp_path / "home") as library:
        yield library


def told(answer):
    return {
        name: asdict(answer)[name] for name in ("answer", "status", "explanation", "evidence", "coverage", "warnings")
    }


@pytest.mark.parametrize(
    ("question", "status", "words"),
    [
        ("In which year was the bridge opened?", "verified", "1932"),
        ("When was the bridge opened?", "verified", "1932"),
        ("What is said at 0:06?", "partial", "railway"),
    ],
)
def test_the_speech_answers_before_any_picture_is_indexed(library, talk, question, status, words):
    first = library.ask(question, talk)
    assert first.status == status and words in first.answer and "Only the speech" in first.explanation
    assert not library.list()[0].complete and first.coverage.longest_unseen_seconds == pytest.approx(10, abs=0.5)
    assert library.index(talk)[0].complete
    assert told(library.ask(question, talk)) == told(first)


def test_what_the_speech_does_not_settle_has_the_rest_indexed(library, talk):
    answer = library.ask("How much is the toll?", talk)
    assert "14" in answer.answer and answer.evidence[0].source == "screen_text"
    assert library.list()[0].complete and "Only the speech" not in answer.explanation


def test_when_a_thing_is_mentioned_does_not_settle_when_it_is_seen(library, talk):
    answer = library.ask("When does the railway appear?", talk)
    assert library.list()[0].complete and "Only the speech" not in answer.explanation
