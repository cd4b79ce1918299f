"""A command loads only what it runs."""

import os
import subprocess
import sys

import pytest
from PIL import Image
from support.media import write_video

from vidence import Library

LISTING_MODULES = "import sys; from vidence import cli; assert not cli.run(); print(*sys.modules, file=sys.stderr)"
NEVER = {"onnx", "ml_dtypes", "py3langid", "ctranslate2", "vidence.answering.offline", "vidence.watch", "vidence.notes"}


@pytest.mark.models
def test_listing_and_searching_leave_the_rest_unloaded(tmp_path):
    video = write_video(tmp_path / "talk.mp4", 3, lambda _: Image.new("RGB", (64, 48), "red"), 2)
    video.with_suffix(".srt").write_text("1\n00:00:01,000 --> 00:00:02,000\nThe van comes on Friday.\n")
    with Library(tmp_path) as library:
        library.search("a van", video)

    def loaded_by(*arguments):
        command, variables = [sys.executable, "-c", LISTING_MODULES, *arguments], {"VIDENCE_HOME": str(tmp_path)}
        ran = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True, check=True)
        assert "talk.mp4" in ran.stdout
        return set(ran.stderr.split())

    assert not loaded_by("list") & {*NEVER, "cv2", "jinja2", "onnxruntime", "vidence.search", "vidence.answering"}
    assert not loaded_by("search", "a van") & NEVER
