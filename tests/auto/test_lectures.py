"""A lecture with slides and subtitles, read by the real text models and the real recogniser."""

import pytest
from PIL import Image, ImageDraw, ImageFont
from support.library import scripted_library
from support.media import write_video
from support.scripted import ScriptedModel

from fitting.talks import subtitled
from vidence.cli.render import show_answer

pytestmark = pytest.mark.models

SLIDES = [
    ("Glacier basics", "Snow turns to ice", "Ice flows downhill", "Rock is carried along"),
    ("Field trip plan", "Meet at the station", "Walk to the hut", "Measure the stakes", "Return by bus"),
]
SAID = [
    "The Varn Glacier lies at 8.4°E. Its surface was first mapped in 1911 by a team from Graz.",
    "Glaciers form where more snow falls than melts. Over many years the snow is pressed into ice, which then flows.",
    "The lake below the hut is probably frozen in April.",
]


def draw(time):
    image, (title, *bullets) = Image.new("RGB", (640, 360), "white"), SLIDES[time >= 8]
    pen = ImageDraw.Draw(image)
    pen.text((40, 30), title, "black", ImageFont.load_default(40))
    for row, bullet in enumerate(bullets):
        pen.text((60, 110 + 45 * row), f"- {bullet}", "black", ImageFont.load_default(26))
    return image


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lecture")
    video, sound = write_video(folder / "slides.mp4", 16, draw, fps=2), folder / "talk.wav"
    subtitled([(None, words) for words in SAID], sound, 0.5)
    with scripted_library(folder / "home", ScriptedModel(parameters=5e8, text="No"), detector="none") as library:
        yield lambda question, of_slides=False, **scope: library.ask(question, video if of_slides else sound, **scope)


@pytest.mark.parametrize(
    ("question", "answer", "start"),
    [
        ("What is the third bullet on the field trip slide?", "Measure the stakes", 8),
        ("What's the last bullet point on the slide about glacier basics?", "Rock is carried along", 0),
        ("How many bullets are on the field trip slide?", "4", 8),
        ("List the bullets on the glacier basics slide", "\n".join(SLIDES[0][1:]), 0),
        ("What is the title of the slide at 0:12?", "Field trip plan", 9),
    ],
)
def test_a_slide_is_read_line_by_line(ask, question, answer, start):
    found = ask(question, of_slides=True)
    assert found.answer == answer
    assert all(item.source == "screen_text" and start - 1.5 <= item.start <= start + 1 for item in found.evidence)


def test_a_list_is_printed_an_item_to_a_line(ask, capsys):
    show_answer(ask("List the bullets on the glacier basics slide", of_slides=True))
    assert capsys.readouterr().out.splitlines()[:4] == [*(f"- {line}" for line in SLIDES[0][1:]), "Unconfirmed"]


def test_a_compass_point_ends_a_sentence_where_an_initial_would_not(ask):
    answer = ask("When was the surface of the Varn Glacier first mapped?")
    assert answer.answer == "1911"
    assert any(item.text.startswith("Its surface") for item in answer.evidence)


def test_a_fact_that_the_lecture_lacks_is_not_answered_with_a_digest(ask):
    assert ask("What were the villagers concerned about when the glacier advanced?").answer is None


def test_how_a_word_is_set_is_never_verified_from_the_words_alone(ask):
    answer = ask("Where do we meet? It is underlined.", of_slides=True)
    assert answer.answer is None and "station" in answer.evidence[0].text and "how they are set" in answer.explanation


def test_a_slide_with_every_word_of_the_question_is_shown_if_no_answer_is_taken_from_it(ask):
    answer = ask("Where do we meet, by the slide?", of_slides=True)
    assert answer.status != "not_found" and "station" in answer.evidence[0].text


def test_what_is_said_with_a_reservation_is_shown_and_not_claimed(ask):
    answer = ask("Is the lake below the hut frozen in April?")
    assert answer.answer is None and "probably frozen" in answer.evidence[0].text
