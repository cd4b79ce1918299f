"""`vidence needle`: the clips are where the questions say they are."""

import pytest
from support.bench import colour_of, flash_video
from support.media import beep_times, beeps, clock, read_clock, write_video

from vidence import Span
from vidence.bench import needle
from vidence.bench.items import Item
from vidence.media import frames_at, probe, read_sound


def test_a_clip_replaces_the_background_at_its_depth_with_its_sound(tmp_path):
    backgrounds = [write_video(tmp_path / f"{n}.mp4", 10, lambda time, n=n: clock(10 * n + time)) for n in (0, 1)]
    clip = flash_video(tmp_path / "clip.mp4", "red", 0, 2, seconds=2, size=(48, 64), sound=beeps(2, 0.5))
    item = Item("q", "clip", "?", clues=(Span(0.5, 1),))
    haystacks = needle.lay_out([item], {"clip": clip}, backgrounds, [20])
    assert [h.items[0].clues for h in haystacks] == [(Span(at + 0.5, at + 1),) for at in (1, 5, 9, 13, 17)]

    fourth = haystacks[3]
    needle.plant([fourth], {fourth.name: tmp_path / "made.mp4"})
    made = probe(tmp_path / "made.mp4")
    frames = [frame.image for frame in frames_at(made, [3, 12.9, 13, 14.9, 15, 19.9])]
    assert [read_clock(image) or colour_of(image) for image in frames] == [3, 12.9, "red", "red", 15, 19.9]
    assert beep_times(read_sound(made, Span(0, 20), [])) == pytest.approx([13.5], abs=0.05)


@pytest.fixture
def run(vidence, tmp_path):
    flash_video(tmp_path / "long.mp4", "red", 0, 0, seconds=30)
    flash_video(tmp_path / "clip.mp4", "blue", 0, 2, seconds=2)
    (tmp_path / "q.csv").write_text("video,question,A,B,answer\nclip,What colour?,red,blue,blue\n")
    words = ["--background", tmp_path / "long.mp4", "--strategy", "uniform", "--no-check", "--out", tmp_path / "run"]
    return lambda *more, **rest: vidence("needle", tmp_path / "q.csv", *words, *more, **rest)


def test_accuracy_by_length_and_depth(run, tmp_path):
    # Three frames fall at 17%, 50% and 83%: on a clip at 10% or 90% only where it is a large part of the video.
    grid = run("--length", "12", "--length", "0:30", "--set", "frames=3", "--json")["arms"]["uniform"]["needle"]
    assert {length: [cell["accuracy"] for cell in row.values()] for length, row in grid.items()} == {
        "0:12": [100, 0, 100, 0, 100, 60],
        "0:30": [0, 0, 100, 0, 0, 20],
    }
    assert "Needles by length and depth" in (tmp_path / "run/report.html").read_text()


@pytest.mark.parametrize(("length", "cause"), [("1:00", "too short for 1:00"), ("9", "a fifth or more")])
def test_a_length_that_cannot_be_made_is_refused(run, vidence, length, cause):
    run("--length", length, status=2)
    assert cause in vidence.err
