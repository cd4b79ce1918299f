"""Footage and scripts for the tests of the page and its routes."""

import time

from PIL import Image
from support.media import write_video
from support.scripted import ScriptedModel

SCENE_SECONDS = 16


def colours(time):
    return Image.new("RGB", (160, 90), "red" if time < SCENE_SECONDS else "blue")


def write_colours(path, **options):
    """Red, then blue."""
    return write_video(path, 2 * SCENE_SECONDS, colours, fps=4, **options)


def answering(answer="blue", frame=25, first=lambda: None):
    """Cites one of 32 even frames, which in `write_colours` is the second that ends at `frame`."""

    def reply(_):
        first()
        return {"answer": answer, "shown": True, "frames": [frame]}

    ruling = {"observed": f"It shows {answer}.", "answer": "A", "support": "full", "moments": [1]}
    return ScriptedModel(Direct=reply, Ruling=ruling)


def until(condition, seconds=120):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.05)
    return value


def ended(client, job):
    def now():
        return next(one for one in client.get("/api/jobs").json() if one["id"] == job["id"])

    until(lambda: now()["state"] != "running")
    return now()
