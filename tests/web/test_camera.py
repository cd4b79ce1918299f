"""The page in real Chromium: events, boxes, and a camera's day."""

import numpy as np
import pytest
from PIL import Image, ImageDraw
from playwright.sync_api import expect
from support.media import write_video
from support.page import (
    along_timeline,
    ask,
    at_second,
    hold_playback,
    is_playing,
    open_tab,
    point,
    press,
    share_of,
    was_told,
)
from support.web import Gate, answering, colours, until

from vidence import TakenIn
from vidence.base.regions import Region
from vidence.base.types import Box, Evidence, Step
from vidence.library.api import core_of
from vidence.models.detector import Detection, Detector
from vidence.store.alerts import Alert, Alerts
from vidence.web.watching import WatchReport

pytestmark = pytest.mark.models


def yard(time):
    """A red block crosses to the right from 2 s to 6 s, and then a blue one to the left until 11 s."""
    draw = ImageDraw.Draw(image := Image.new("RGB", (320, 240), "gray"))
    if 2 <= time < 6:
        draw.rectangle((left := 64 * (time - 2), 24, left + 48, 120), "red")
    if 7 <= time < 11:
        draw.rectangle((left := 256 - 64 * (time - 7), 160, left + 60, 210), "blue")
    return image


def blocks_in(image):
    pixels = np.asarray(image.convert("RGB"), int)
    for label, channel in (("person", 0), ("car", 2)):
        rows, columns = np.nonzero(pixels[..., channel] - pixels[..., 1] > 128)
        if len(rows) > 50:
            x, y = columns / image.width, rows / image.height
            yield Detection(label, 0.99, Region(x.min(), y.min(), x.max(), y.max()))


def test_objects_are_tracked_on_request_and_then_listed_filtered_and_boxed(serve, visit, tmp_path, monkeypatch):
    gate, server = Gate(), serve()
    monkeypatch.setattr(Detector, "detect", lambda _, images: gate() or [list(blocks_in(one)) for one in images])
    page = visit(server, write_video(tmp_path / "yard.mp4", 13, yard, fps=5))
    hold_playback(page)
    open_tab(page, "Events")
    expect(page.locator("#events")).to_contain_text("It takes about")
    assert server.client.get("/api/jobs").json() == []
    press(page, "Track objects")
    page.reload()
    expect(page.locator("#events").get_by_role("progressbar", name="Tracking objects")).to_be_visible()
    gate.set()
    expect(page.locator("#events .label")).to_have_text(["Person", "Car"])
    expect(page.locator("#events .card").first).to_contain_text("Left to right")
    expect(page.locator("#events .card .box")).to_have_count(2)
    assert share_of(page, "#lane .stay", "#lane")[::2] == pytest.approx([2 / 13, 6 / 13], abs=0.05)

    page.mouse.click(*along_timeline(page, 4 / 13))
    at_second(page, 4)
    expect(page.locator("#boxes")).to_have_text("person")
    assert share_of(page, "#picture", "#screen") == pytest.approx([0.125, 0, 0.875, 1], abs=0.01)
    assert share_of(page, "#boxes .box", "#picture") == pytest.approx([0.4, 0.1, 0.55, 0.5], abs=0.05)
    press(page, "Car 1")
    expect(page.locator("#events .label")).to_have_text(["Car"])
    expect(page.locator("#lane .stay")).to_have_count(1)
    expect(page.locator("#boxes .box")).to_have_count(0)
    with page.expect_download() as download:
        page.locator("#events").get_by_role("button", name="as a clip").click()
    assert download.value.suggested_filename.startswith("yard 0.0")


def test_a_day_shows_files_gaps_and_alerts_and_evidence_plays_with_its_box(serve, visit, tmp_path):
    (gate := tmp_path / "gate").mkdir()
    names = ["20240501_140000", "20240501_140020", "20240501_140200", "20240502_090000"]
    files = [write_video(gate / f"{name}.mp4", 20 + n / 2, colours, fps=2) for n, name in enumerate(names)]
    page = visit(server := serve(answering()), *files, write_video(tmp_path / "other.mp4", 1, colours))
    expect(page.locator("#day-keys")).to_have_text("3 files2 gaps")
    page.mouse.click(*point(page, "#day-marks", 130 / (141 * 1.1)))
    expect(page.locator("#title")).to_have_text(files[2].name)
    at_second(page, 10, within=0.5)
    page.locator("#day-line").press("ArrowLeft")
    expect(page.locator("#title")).to_have_text(files[1].name)
    press(page, "Day after")
    expect(page.locator("#day-heading")).to_contain_text("May 2, 2024")
    press(page, "Day before")

    press(page, "This camera")
    ask(page, "Colour?")
    expect(page.locator("#answer .status")).to_be_visible()
    (answer,) = server.library.answers()
    assert list(answer.sources) == list(map(str, files))

    core, boxes = core_of(server.library), [Box(4, 0.1, 0.2, 0.3, 0.6), Box(8, 0.5, 0.2, 0.7, 0.6)]
    video, where = core.catalog.find(files[1]), {"video": str(files[1]), "start": 4, "end": 8, "source": "picture"}
    answer.answer_id, answer.question, answer.evidence = "a1", "<b>a van</b>", [Evidence(**where, boxes=boxes)]
    core.answers.save(answer, [video.id])
    raised = {"phrase": answer.question, "time_of_day": None, "verdict": "supported", "id": "1", "answer_id": "a1"}
    Alerts(core.store).add(Alert(**where, **raised, boxes=boxes), video.id, "rule", None)
    was_told(page, "Alert: <b>a van</b>")
    page.goto(f"{server.url}/#answer/a1")
    at_second(page, 4)
    expect(page.locator("#answer .card .box")).to_have_count(1)
    expect(page.locator("#day-list li")).to_have_text(
        [
            "14:00:24<b>a van</b>Confirmed",
            "14:00:40Not recorded for 1:20",
            "14:02:21Not recorded for 18:57:39, until May 2, 2024, 09:00:00",
        ]
    )
    for _ in range(2):
        page.locator("#timeline").press("ArrowRight")
    until(lambda: share_of(page, "#boxes .box", "#picture") == pytest.approx([0.3, 0.2, 0.5, 0.6], abs=0.01))
    open_tab(page, "Alerts")
    expect(page.locator("#alerts .card")).to_contain_text("<b>a van</b>")
    assert [asked["question"] for asked in server.client.get("/api/questions").json()] == ["Colour?"]


def test_a_gap_over_midnight_shows_on_both_days_and_one_file_plays_on_into_the_next(serve, visit, tmp_path):
    (gate := tmp_path / "gate").mkdir()
    names = ["20240501_235900", "20240501_235920", "20240502_000100"]
    files = [write_video(gate / f"{name}.mp4", 20 + n / 2, colours, fps=2) for n, name in enumerate(names)]
    page = visit(serve(), *files)
    expect(page.locator("#day-list li")).to_have_text(["23:59:40Not recorded for 1:20, until May 2, 2024, 00:01:00"])
    for following in files[1:]:
        page.locator("#timeline").press("End")
        press(page, "Back a second")
        press(page, "Play")
        expect(page.locator("#title")).to_have_text(following.name)
        until(lambda: is_playing(page))
        press(page, "Pause")
    was_told(page, "Playing on after the gap")
    expect(page.locator("#day-list li")).to_have_text(["00:00:00Not recorded for 1:20, since May 1, 2024, 23:59:40"])
    expect(page.locator("#day-marks .gap")).to_be_visible()


def test_a_watch_shows_its_phrases_and_unreadable_files_and_counts_unread_alerts(serve, visit, tmp_path):
    report = WatchReport([str(tmp_path)], ["a van", "<b>smoke</b>"])
    video, bad = write_video(tmp_path / "a.mp4", 2, colours), str(tmp_path / "bad.mp4")
    report.on_step(Step("warning", f"{bad} is not video or sound"))
    server = serve(answering(), watch=report)
    answer, core = server.library.ask("Colour?", video, strategy="uniform"), core_of(server.library)
    page = visit(server)
    page.get_by_role("button", name="1 warning").click()
    expect(page.locator("#alerts .tag")).to_have_text(["a van", "<b>smoke</b>"])
    expect(page.locator("#alerts .warnings")).to_contain_text("bad.mp4 is not video or sound")
    expect(page.locator("#alerts")).not_to_contain_text("--alert")

    open_tab(page, "Videos")
    list(report.passing([TakenIn(video=bad, duration=1)]))
    where = {"video": str(video), "start": 0, "end": 1, "source": "picture", "time_of_day": None}
    raised = Alert(**where, phrase="a van", verdict="supported", id="1", answer_id=answer.answer_id)
    Alerts(core.store).add(raised, core.catalog.find(video).id, "rule", None)
    page.reload()
    expect(page.get_by_role("img", name="1 unread")).to_be_visible()
    open_tab(page, "Alerts")
    expect(page.locator("#alerts .warnings")).to_be_hidden()
    open_tab(page, "Videos")
    page.reload()
    expect(page.locator("#tab-alerts")).to_have_text("Alerts")
