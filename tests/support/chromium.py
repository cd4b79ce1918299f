"""Real Chromium, with the patience that a slow machine needs."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

PATIENCE_MS = 120_000
expect.set_options(timeout=PATIENCE_MS)


@contextmanager
def chromium():
    if not (program := shutil.which("chromium")):
        pytest.skip("Chromium is not installed: apt install chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


def new_context(browser, width=1280, **options):
    context = browser.new_context(viewport={"width": width, "height": 800}, **options)
    context.set_default_timeout(PATIENCE_MS)
    return context
