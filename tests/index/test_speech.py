import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from unittest.mock import Mock

import numpy as np
import pytest
from support.media import RATE, write_sound

from demo.sample import say
from vidence.base.errors import InputError
from vidence.base.settings import Settings
from vidence.index.speech.languages import language_of, prevailing
from vidence.index.speech.sentences import cues_of
from vidence.index.speech.transcribing import transcribe
from vidence.media import probe, read_sound
from vidence.models.recogniser import Recogniser
from vidence.models.whisper import Word
from vidence.spans import Span

pytestmark = pytest.mark.models

KEYS, TRAIN = "The keys are under the flower pot.", "Our train leaves early in the morning."


@pytest.fixture(scope="module")
def recogniser(tmp_path_factory):
    return Recogniser(Settings(home=tmp_path_factory.mktemp("home"), threads=2))


@pytest.fixture
def record(tmp_path):
    return lambda sound: probe(write_sound(tmp_path / "sound.wav", sound))


def spoken(seconds, lines):
    sound = np.zeros(seconds * RATE, np.float32)
    for start, text in lines.items():
        line = say(text)
        sound[round(start * RATE) :][: len(line)] = line
    return sound


def music(seconds):
    """Plucked chords, a tune with vibrato, and a drum."""
    time = np.arange(seconds * RATE) / RATE
    pitch = 220 * 2 ** (np.random.default_rng(0).choice([0, 3, 5, 7, 10], seconds * 2)[(time * 2).astype(int)] / 12)
    phase = 2 * np.pi * np.cumsum(pitch * (1 + 0.01 * np.sin(35 * time))) / RATE
    tune = sum(np.sin(overtone * phase) / overtone for overtone in range(1, 8))
    chords = sum(np.sin(2 * np.pi * note * time) for note in (110, 165, 262)) * np.exp(-3 * (time % 1))
    drum = np.random.default_rng(1).normal(size=len(time)) * np.exp(-30 * (time % 0.5))
    return (0.1 * (tune + chords + drum)).astype(np.float32)


def hear(media, recogniser, span=None):
    return transcribe(media, span or Span(0, media.duration), recogniser, [])


def words(*texts):
    return re.findall(r"\w+", " ".join(texts).lower())


def test_each_sentence_is_a_cue_with_tight_times(record, recogniser):
    lines = {7.0: KEYS, 41.5: TRAIN}
    cues = hear(record(spoken(50, lines)), recogniser)
    assert [words(cue.text) for cue in cues] == [words(KEYS), words(TRAIN)]
    for cue, (start, text) in zip(cues, lines.items(), strict=True):
        assert (cue.start, cue.end) == pytest.approx((start, start + len(say(text)) / RATE), abs=0.4)


@pytest.mark.parametrize(
    "sound",
    [np.zeros(20 * RATE), np.zeros(100), np.random.default_rng(0).normal(0, 0.1, 20 * RATE), music(20)],
    ids=["silence", "an instant", "noise", "music"],
)
def test_whisper_is_not_even_asked_where_there_is_no_voice(record, sound):
    recogniser = Mock()
    assert hear(record(sound.astype(np.float32)), recogniser) == []
    recogniser.hear.assert_not_called()


def test_speech_over_music_is_heard_and_nothing_more(record, recogniser):
    cues = hear(record(spoken(20, {9.0: TRAIN}) + music(20) / 4), recogniser)
    assert words(*(cue.text for cue in cues)) == words(TRAIN)


@pytest.mark.parametrize("edge", [1.9, 3.0, 4.4, 6.0])
def test_no_word_is_lost_or_doubled_at_a_chunk_edge(record, recogniser, edge):
    media = record(spoken(9, {2.0: KEYS, 4.8: TRAIN}))
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(lambda span: hear(media, recogniser, span), [Span(0, edge), Span(edge, 9)])
    assert words(*(cue.text for cue in first + second)) == words(KEYS, TRAIN)


@pytest.mark.slow
def test_talk_with_no_pause_for_longer_than_a_window_is_heard_whole(record, recogniser):
    text = (
        "When we came to the village the sun was already going down and the farmers were bringing their horses "
        "home from the fields so we asked an old woman where we could sleep and she pointed to a white house "
        "beside the river where her brother kept a few rooms for people who came to walk in the mountains and "
        "after a good dinner of bread and cheese we sat by the fire and listened to his stories about the long "
        "winter when the snow covered the church and nobody could leave the valley until the first week of "
        "spring and then we went upstairs and slept until the birds woke us in the morning "
        "and we set off along the narrow road that leads over the hills to the sea"
    )
    media = record(say(text))
    assert media.duration > 30
    cues = hear(media, recogniser, Span(0, 2)) + hear(media, recogniser, Span(2, media.duration))
    heard = words(*(cue.text for cue in cues))
    assert len(heard) == pytest.approx(len(words(text)), abs=3)
    assert len(set(words(text)) - set(heard)) <= 4
    assert all(cue.end - cue.start <= 12 for cue in cues)
    assert all(cue.end <= following.start + 0.05 for cue, following in pairwise(cues))


@pytest.mark.skipif(not shutil.which("espeak-ng"), reason="needs espeak-ng to speak Spanish")
def test_another_language_is_detected_and_not_translated(tmp_path, recogniser):
    line = "Buenos días. La reunión es en la biblioteca de la ciudad."
    subprocess.run(["espeak-ng", "-v", "es", "-s", "140", "-w", tmp_path / "es.wav", line], check=True)
    cues = hear(probe(tmp_path / "es.wav"), recogniser)
    assert {"días", "biblioteca"} <= set(words(*(cue.text for cue in cues)))


@pytest.mark.skipif(not shutil.which("espeak-ng"), reason="needs espeak-ng to speak Spanish")
@pytest.mark.slow
def test_a_change_of_language_after_a_short_pause_splices_nothing(tmp_path, record, recogniser):
    line = "Buenos días. La reunión es en la biblioteca de la ciudad."
    subprocess.run(["espeak-ng", "-v", "es", "-s", "140", "-w", tmp_path / "es.wav", line], check=True)
    media, pause = probe(tmp_path / "es.wav"), np.zeros(RATE // 2, np.float32)
    spanish = read_sound(media, Span(0, media.duration), [])
    cues = hear(record(np.concatenate([say(KEYS), pause, spanish, pause, say(TRAIN)])), recogniser)
    assert (words(cues[0].text), words(cues[-1].text)) == (words(KEYS), words(TRAIN))
    assert "biblioteca" in words(*(cue.text for cue in cues[1:-1]))


def window(seconds, fluency=None, **heard):
    hearing = Mock(languages={"en": 0.0} | heard, fluency=lambda language: (fluency or {}).get(language, -2.0))
    return Mock(seconds=seconds, hearing=hearing)


@pytest.mark.parametrize(
    ("heard", "language"),
    [
        (window(6, pt=0.6, en=0.2, fluency={"pt": -0.3}), "en"),
        (window(1, ja=0.99, fluency={"ja": -0.1}), "en"),
        (window(6, cy=0.9, en=0.05, fluency={"cy": -0.9, "en": -0.3}), "en"),
        (window(6, ko=0.3, zh=0.2, en=0.01), "en"),
        (window(6, fr=0.99), "fr"),
        (window(6, es=0.8, en=0.05, fluency={"es": -0.3, "en": -0.7}), "es"),
        (window(6, yi=0.45, de=0.4, fluency={"yi": -0.9, "de": -0.5}), "de"),
    ],
    ids=["a lean", "one word", "an accent", "a babble", "certain", "likely and fluent", "the rival that reads best"],
)
def test_the_language_changes_only_on_strong_evidence(heard, language):
    assert language_of(heard, usual="en") == language


def test_a_chunk_with_little_speech_takes_its_language_from_around_it(record, recogniser):
    media = record(spoken(12, {0.5: KEYS, 4.0: TRAIN}))
    assert prevailing([window(1, ja=0.5, en=0.1)], media, Span(8, 12), recogniser) == "en"


def test_people_who_talk_at_once_stay_in_their_language(record, recogniser):
    babble = (
        spoken(14, {9.0: TRAIN}) + spoken(14, {9.3: KEYS}) + spoken(14, {9.6: "Well, I would not say that at all."})
    )
    cues = hear(record(spoken(14, {0.2: KEYS, 3.0: TRAIN}) + babble / 2), recogniser)
    assert words(*(cue.text for cue in cues[:2])) == words(KEYS, TRAIN)
    assert all(word.isascii() for word in words(*(cue.text for cue in cues)))


def test_an_unknown_language_is_refused(tmp_path):
    with pytest.raises(InputError, match="'xx'"):
        Recogniser(Settings(home=tmp_path, language="xx"))


def test_the_cpu_path_does_not_import_torch(record):
    program = """
import pathlib, sys
from vidence.media import probe
from vidence.index.speech.transcribing import transcribe
from vidence.models.recogniser import Recogniser
from vidence.base.settings import Settings
from vidence.spans import Span
recogniser = Recogniser(Settings(home=".", device="cpu", language="en-GB"))
print(len(transcribe(probe(pathlib.Path(sys.argv[1])), Span(0, 4), recogniser, [])), "torch" in sys.modules)
"""
    path = record(spoken(4, {0.5: KEYS})).path
    assert subprocess.check_output([sys.executable, "-c", program, path], text=True).split() == ["1", "False"]


def test_a_sentence_goes_on_where_another_voice_drowns_part_of_it_and_not_across_a_pause():
    said = [Word(start, start + 0.3, text, 0.9, "en") for start, text in ((0, " It"), (0.3, " sounds"), (3, " good."))]
    drowned, paused = (
        cues_of(said, Mock(certainty=lambda span, gap=gap: gap if span.seconds > 1 else 0.9), 0) for gap in (0.9, 0.1)
    )
    assert [(cue.start, cue.end, cue.text) for cue in drowned] == [(0, 3.3, "It sounds good.")]
    assert [cue.text for cue in paused] == ["It sounds", "good."]
