"""The page, in real Chromium."""

import os
import threading

import av
import pytest
from PIL import Image, ImageDraw, ImageFont
from playwright.sync_api import expect
from support.chromium import chromium, new_context
from support.media import beeps, clock, read_clock, write_sound, write_video
from support.scripted import ScriptedModel
from support.web import SCENE_SECONDS, answering, until, write_colours

from demo.sample import footage
from vidence.errors import ModelError
from vidence.library.api import core_of
from vidence.meter import Meter


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def visit(browser):
    """Opens the page. A script error, a breach of the content policy or a request elsewhere fails the test."""
    context, faults = new_context(browser), []

    def open_page(server, *files):
        for file in files:
            core_of(server.library).catalog.add(file, Meter())
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
        page.on("request", lambda request: server.url not in request.url and faults.append(request.url))
        page.goto(server.url)
        return page

    yield open_page
    context.close()
    assert faults == []


def ask(page, question):
    page.locator("#words").evaluate("(input, words) => { input.value = words }", question)  # typing would search
    page.locator("#words").press("Enter")


def hold_playback(page):
    """Pause as soon as it plays, so that the time read afterwards does not depend on the machine's speed."""
    page.locator("#video").evaluate("video => video.addEventListener('play', () => video.pause())")


def at_second(page, second, within=0.3):
    script = "video => video.readyState > 1 && !video.seeking && video.currentTime"
    until(lambda: page.locator("#video").evaluate(script) == pytest.approx(second, abs=within))


def picture(page):
    script = """video => {
        const canvas = Object.assign(document.createElement("canvas"), { width: 128, height: 64 });
        canvas.getContext("2d").drawImage(video, 0, 0, 128, 64);
        return [...canvas.getContext("2d").getImageData(0, 0, 128, 64).data];
    }"""
    return Image.frombytes("RGBA", (128, 64), bytes(page.locator("#video").evaluate(script)))


def along_timeline(page, share):
    box = page.locator("#strip").bounding_box()
    return box["x"] + box["width"] * share, box["y"] + box["height"] / 2


@pytest.mark.models
def test_add_search_ask_click_and_the_player_is_at_the_right_second(serve, visit, tmp_path):
    page = visit(serve(answering()))
    expect(page.get_by_text("Drop videos here")).to_be_visible()
    dropped = page.evaluate_handle(
        """bytes => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([new Uint8Array(bytes)], "colours.mp4"));
            return transfer;
        }""",
        list(write_colours(tmp_path / "colours.mp4").read_bytes()),
    )
    page.dispatch_event("body", "drop", {"dataTransfer": dropped})
    expect(page.locator("#library")).to_contain_text("Ready")
    hold_playback(page)

    page.locator("#words").fill("a plain blue picture")
    page.locator("#moments .card").first.click()
    at_second(page, SCENE_SECONDS)

    page.locator("#words").fill("Which colour comes second?")
    page.get_by_role("button", name="Ask", exact=True).click()
    expect(page.locator("#answer .headline")).to_have_text("Blue")
    expect(page.locator("#answer .status")).to_have_text("Verified")
    expect(page.locator("#keys")).to_contain_text("EvidenceLooked at")
    page.mouse.click(*along_timeline(page, 0.25))
    at_second(page, 8)
    page.locator("#answer .card").click()
    at_second(page, 24)
    assert picture(page).getpixel((64, 32))[2] > 200

    link = page.url
    page.goto(link.partition("#")[0])
    page.get_by_role("tab", name="History").click()
    page.get_by_role("link", name="Which colour comes second?").click()
    expect(page).to_have_url(link)
    page.reload()
    with page.expect_download() as download:
        page.get_by_role("button", name="Export").click()
    assert download.value.suggested_filename.endswith(".zip")

    page.get_by_role("tab", name="Videos").click()
    page.get_by_role("button", name="Remove colours.mp4").click()
    page.get_by_role("button", name="Remove", exact=True).click()
    expect(page.get_by_text("Drop videos here")).to_be_visible()


@pytest.mark.models
def test_words_that_look_like_html_stay_text_and_the_transcript_seeks(serve, visit, tmp_path):
    name, said, written = "<img src=x onerror=alert(1)>", "<iframe src=x> hello", "<h4>Gate</h4>"
    sign = Image.new("RGB", (480, 120), "white")
    ImageDraw.Draw(sign).text((20, 30), written, "black", ImageFont.load_default(48))
    video = write_video(tmp_path / f"{name}.mp4", 8, lambda _: sign, fps=4)
    escaped = said.replace("<", "&lt;").replace(">", "&gt;")
    video.with_suffix(".vtt").write_text(
        f"WEBVTT\n\n00:01.000 --> 00:02.000\nFirst\n\n00:05.000 --> 00:07.000\n{escaped}\n"
    )
    server = serve(answering("<h4>answer</h4>"))
    server.library.index(video)
    page = visit(server)
    hold_playback(page)
    expect(page.locator("#title")).to_have_text(f"{name}.mp4")
    page.locator("#speech").get_by_text(said).click()
    at_second(page, 5)
    page.mouse.click(*along_timeline(page, 1.5 / 8))
    expect(page.locator("#speech [aria-current]")).to_contain_text("First")
    expect(page.locator("#screen_text")).to_contain_text(written)

    page.locator("#words").fill("hello")
    expect(page.locator("#moments")).to_contain_text(said)
    ask(page, "<h4>question</h4>")
    expect(page.locator("#answer .headline")).to_have_text("<h4>answer</h4>")
    page.get_by_role("tab", name="History").click()
    expect(page.locator("#history")).to_contain_text("<h4>question</h4>")
    assert page.locator("h4, iframe, img[src=x]").count() == 0


@pytest.mark.models
def test_indexing_resumes_and_chapters_come_before_their_titles(serve, visit, tmp_path):
    video = write_video(tmp_path / "two.mp4", 40, lambda time: footage(0 if time < 20 else 24), fps=1)
    model = ScriptedModel(Heading={"title": "A scene", "summary": ""})
    page = visit(serve(model), video)
    hold_playback(page)
    page.get_by_role("button", name="Resume").click()
    expect(page.locator("#chapter-list .card")).to_have_count(2)
    assert not model.requests
    page.get_by_role("button", name="Write titles").click()
    page.locator("#chapter-list").get_by_text("A scene").nth(1).click()
    at_second(page, 20, within=1.1)


def test_a_format_that_browsers_cannot_play_is_converted_and_plays_on(serve, visit, tmp_path):
    page = visit(serve(), write_video(tmp_path / "old.avi", 40, clock, fps=5))
    expect(page.locator("#clock")).to_have_text("0:00 / 0:40")
    page.mouse.click(*along_timeline(page, 20.1 / 40))
    until(lambda: read_clock(picture(page)) == 20.0)
    page.mouse.click(*along_timeline(page, 30.5 / 40))
    until(lambda: read_clock(picture(page)) == 30.4)
    page.get_by_role("button", name="Play", exact=True).click()
    until(lambda: (read_clock(picture(page)) or 0) > 31.2)  # in the next clip
    assert page.locator("#clock").inner_text().startswith("0:3")


def test_a_stretch_marked_by_drag_or_by_keys_bounds_the_question(serve, visit, tmp_path):
    server = serve(answering())
    page = visit(server, write_colours(tmp_path / "a.mp4"))
    expect(page.locator("#clock")).to_have_text("0:00 / 0:32")
    page.mouse.move(*along_timeline(page, 20.5 / 32))
    page.mouse.down()
    page.mouse.move(*along_timeline(page, 8.5 / 32), steps=3)
    page.mouse.up()
    expect(page.locator("#scope-stretch")).to_have_text("0:08–0:21")
    ask(page, "Colour?")
    expect(page.locator("#answer .status")).to_be_visible()
    assert [(one.start, one.end) for one in server.library.answers()[0].coverage.searched] == [(8, 21)]

    for key in ["Escape", "Home", "ArrowUp", "Shift+ArrowRight", "Shift+ArrowRight"]:
        page.locator("#timeline").press(key)
    expect(page.locator("#scope-stretch")).to_have_text("0:12–0:14")
    page.set_viewport_size({"width": 360, "height": 740})
    until(lambda: page.evaluate("document.documentElement.scrollWidth") == 360)


def test_steps_show_as_they_happen_outlast_a_reload_and_can_be_stopped(serve, visit, tmp_path):
    release = threading.Event()
    page = visit(serve(answering(first=lambda: release.wait(300))), write_colours(tmp_path / "a.mp4"))
    expect(page.locator("#workspace")).to_be_visible()
    ask(page, "Colour?")
    expect(page.locator("#answer .steps")).to_contain_text("evenly spaced frames")
    page.reload()
    with page.expect_response(lambda response: response.request.method == "DELETE"):
        page.get_by_role("button", name="Stop").click()
    release.set()
    expect(page.locator("#answer .status")).to_have_text("Not verified")
    expect(page.locator("#answer")).to_contain_text("stopped by the user")


def test_failures_are_said_in_the_page(serve, visit, tmp_path):
    video = write_colours(tmp_path / "a.mp4")
    page = visit(serve(ScriptedModel(ModelError("the model cannot be reached"))), video)
    page.locator("#files").set_input_files({"name": "notes.txt", "mimeType": "text/plain", "buffer": b"notes"})
    expect(page.locator("#notices")).to_contain_text("notes.txt")
    ask(page, "Colour?")
    expect(page.locator("#answer")).to_contain_text("The model cannot be reached.")
    video.unlink()
    page.reload()
    expect(page.locator("#screen-note")).to_contain_text("missing")


def test_a_sound_file_plays_and_a_recording_shows_its_time_of_day(serve, visit, tmp_path):
    files = write_sound(tmp_path / "talk.wav", beeps(4, 1)), write_colours(tmp_path / "VID_20240501_235950.mp4")
    page = visit(serve(), *files)
    page.locator("#library").get_by_text("VID_2024").click()
    page.locator("#timeline").press("ArrowUp")
    expect(page.locator("#clock .tag")).to_have_text("00:00:02")
    assert "time zone unknown" in page.locator("#clock .tag").get_attribute("title")
    page.locator("#library").get_by_text("talk.wav").click()
    expect(page.locator("#screen-note")).to_have_text("Sound only")
    page.mouse.click(*along_timeline(page, 0.5))
    at_second(page, 2)


def test_the_timeline_shows_what_is_unreadable(serve, visit, tmp_path):
    video = write_video(tmp_path / "cut.mp4", 20, clock, fps=4, options={"movflags": "faststart"})
    with av.open(video) as container:
        cut = next(packet.pos for packet in container.demux() if packet.pts * packet.time_base >= 10)
    os.truncate(video, cut + 10)
    page = visit(serve(), video)
    expect(page.locator("#keys")).to_have_text("Unreadable")
    expect(page.locator("#video-warnings")).to_contain_text("cut short")
    mark, whole = (page.locator(part).bounding_box() for part in ("#marks .unreadable", "#marks"))
    assert (mark["x"] - whole["x"], mark["width"]) == pytest.approx((whole["width"] / 2,) * 2, rel=0.1)


@pytest.mark.models
def test_the_keys_play_and_the_transcript_follows_playback(serve, visit, tmp_path):
    video = write_video(tmp_path / "a.mp4", 3, clock, fps=4)
    video.with_suffix(".vtt").write_text("WEBVTT\n\n00:00.000 --> 00:01.000\nFirst\n\n00:02.000 --> 00:03.000\nLast\n")
    server = serve()
    server.library.index(video)
    page = visit(server)
    expect(page.locator("#speech [aria-current]")).to_contain_text("First")
    page.keyboard.press("k")
    expect(page.locator("#speech [aria-current]")).to_contain_text("Last")
    page.keyboard.press("/")
    expect(page.locator("#words")).to_be_focused()
    expect(page.locator("#words")).to_have_value("")
