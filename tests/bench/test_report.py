"""The report in a real browser, and the sheet beside it."""

import csv
import json

import pytest
from support.chromium import chromium, new_context

MARKUP = '=1+1 </h3><img src="x"><script>document.title = "ran"</script> {{ 7 * 7 }} & $x$'


@pytest.fixture
def marked_up(questions):
    records = json.loads(questions.read_text())
    records[0] |= {"question": MARKUP, "sub_category": MARKUP, "qid": MARKUP}
    questions.write_text(json.dumps(records))


@pytest.fixture
def page():
    with chromium() as browser:
        yield new_context(browser, width=400).new_page()


def test_the_pages_stand_alone_and_show_text_as_text(marked_up, evaluate, page, tmp_path):
    evaluate("--controls")
    evaluate("--screen", out="screen")
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    pages = [(tmp_path / name).as_uri() for name in ("screen/screen.html", "run/report.html")]
    for address in pages:
        page.goto(address)
        assert page.get_by_text(MARKUP, exact=True).count()
        assert page.locator("script, img").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 400
    assert fetched == pages

    second = page.locator("article", has_text="flash 1")
    second.scroll_into_view_if_needed()
    timeline = second.locator(".timeline").nth(1)
    whole, true, cited = (part.bounding_box() for part in (timeline, timeline.locator("i"), timeline.locator("b")))
    edges = [
        40 * (box["x"] + side * box["width"] - whole["x"]) / whole["width"] for box in (true, cited) for side in (0, 1)
    ]
    assert edges == pytest.approx([24, 27, 20, 30], abs=0.2)
    page.get_by_label("With a wrong reply").check()
    assert page.locator("article:visible").count() == 2


def test_the_sheet_holds_no_formula(marked_up, evaluate, tmp_path):
    evaluate()
    with (tmp_path / "run/answers.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = {row["video"]: row for row in csv.DictReader(file)}
    assert rows["one"]["question"] == rows["one"]["id"] == f"'{MARKUP}"
    assert (rows["two"]["reply"], rows["two"]["right"], rows["two"]["cited"]) == ("C. blue", "True", "0:20-0:30")
