"""Pictures as a player shows them, and what a scan may pass over."""

import tracemalloc
from fractions import Fraction

import numpy as np
import pytest
from PIL import Image, ImageDraw
from support.media import clock, read_clock, write_video

from vidence.media import chunks, frames_at, probe, scan
from vidence.spans import Span


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("degrees", [0, 90, 180, -90])
def test_a_turned_picture_comes_upright(tmp_path, degrees, mirrored):
    def stored(time):
        upright = clock(time).transpose(Image.Transpose.FLIP_LEFT_RIGHT) if mirrored else clock(time)
        return upright.rotate(-degrees, expand=True)

    def turn(out):
        out.streams.video[0].set_display_rotation(degrees, hflip=mirrored)

    media = probe(write_video(tmp_path / "phone.mp4", 3, stored, prepare=turn))
    assert (media.width, media.height) == (128, 64)
    assert read_clock(frames_at(media, [2.3])[0].image) == 2.3
    glimpse = next(scan(media, Span(2, 3), 1, []))
    assert glimpse.gray(32, 18).shape == (18, 32)
    assert read_clock(Image.fromarray(glimpse.gray(32, 18))) == glimpse.time


def test_wide_pixels_are_stretched_and_nothing_is_enlarged(tmp_path):
    def widen(out):
        out.streams.video[0].codec_context.sample_aspect_ratio = Fraction(3, 2)

    media = probe(write_video(tmp_path / "dvd.mp4", 1, clock, prepare=widen))
    sizes = [frames_at(media, [0], side)[0].image.size for side in (None, 96, 999)]
    assert sizes == [(192, 64), (96, 32), (192, 64)]


def test_the_size_may_change_midway(tmp_path):
    small = write_video(tmp_path / "a.ts", 3, clock)
    large = write_video(tmp_path / "b.ts", 3, lambda time: clock(time + 3, (256, 144)), offset=3)
    small.write_bytes(small.read_bytes() + large.read_bytes())
    frames = frames_at(probe(small), [1, 5])
    assert [frame.image.size for frame in frames] == [(128, 64), (256, 144)]
    assert [read_clock(frame.image) for frame in frames] == pytest.approx([1, 5], abs=0.25)


@pytest.mark.parametrize(("transfer", "white"), [(18, 0.75), (16, 0.58)], ids=["HLG", "PQ"])
def test_hdr_white_comes_out_white(tmp_path, transfer, white):
    def as_hdr(out):
        codec = out.streams.video[0].codec_context
        codec.pix_fmt, codec.color_trc, codec.color_primaries, codec.colorspace = (
            "yuv420p10le",
            transfer,
            9,
            9,
        )

    def dimmed(time):
        return clock(time).point(lambda level: level * white)

    image = frames_at(probe(write_video(tmp_path / "hdr.mkv", 1, dimmed, prepare=as_hdr)), [0])[0].image
    assert image.getpixel((64, 16)) == pytest.approx((0, 0, 0), abs=10)
    assert min(image.getpixel((64, 48))) > 225


def test_combing_is_removed(tmp_path):
    rows = np.zeros((64, 128), np.uint8)
    rows[::2, 20:60] = rows[1::2, 70:110] = 255  # a bar that moved between the two fields
    options = {"x264-params": "tff=1"}
    path = write_video(tmp_path / "tv.ts", 1, lambda _: Image.fromarray(rows), codec_options=options)
    pixels = np.asarray(frames_at(probe(path), [0.5])[0].image.convert("L"), float)
    assert np.abs(np.diff(pixels[4:-4], axis=0)).mean() < 10
    assert pixels.max() > 200


@pytest.fixture(scope="module", params=[2, 10, 20], ids="a keyframe in {} frames".format)
def camera(request, tmp_path_factory):
    """A noisy, fixed view with a clock. A van stands from 4.3 to 6.3 s and a speck from 10.1 to 12.1 s."""
    noise = np.random.default_rng(0).integers(96, 104, (720 + 100, 1280), np.uint8)

    def draw(time):
        image = Image.fromarray(noise[round(time * 5) :][:720].copy())
        image.paste(clock(time, (64, 32)), (16, 16))
        if 4.3 <= time < 6.3:
            ImageDraw.Draw(image).rectangle((400, 300, 800, 500), 230)
        if 10.1 <= time < 12.1:
            ImageDraw.Draw(image).rectangle((1200, 640, 1232, 672), 230)
        return image

    options = {"g": str(request.param), "preset": "ultrafast", "crf": "22"}
    return probe(write_video(tmp_path_factory.mktemp("camera") / "yard.mp4", 17, draw, 5, codec_options=options))


def test_a_still_scene_is_passed_over_but_no_event_of_two_seconds(camera):
    def cells(span):
        return {glimpse.time: glimpse.gray(160, 90) for glimpse in scan(camera, span, 0.25, damage)}

    damage = []
    whole = cells(Span(0, 17))
    assert len(whole) < 0.9 * len(list(scan(camera, Span(0, 17), 0.25, [], skip_still=False)))
    assert max(np.diff(list(whole))) <= 2.01
    assert any(gray[50, 75] > 200 for gray in whole.values())
    assert any(gray[82, 152] > 200 for gray in whole.values())

    pieces = {time: gray for span in chunks(camera, 5) for time, gray in cells(span).items()}
    assert all(np.array_equal(pieces[time], gray) for time, gray in whole.items())
    assert set(pieces) - set(whole) <= {5, 10, 15}
    assert not damage


def test_memory_does_not_grow_with_length(tmp_path):
    media = probe(write_video(tmp_path / "long.mp4", 200, clock, codec_options={"g": "9999"}))

    def peak(seconds):
        tracemalloc.start()
        try:
            for glimpse in scan(media, Span(0, seconds), 0.25, []):
                glimpse.gray(16, 9)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(200) < 1.5 * peak(20)
