import pytest
from support.media import beeps, clock, write_video


@pytest.fixture(scope="session")
def plain(tmp_path_factory):
    """Twelve seconds of the clock at 25 frames a second, with a beep at 7 s. Tests must not change it."""
    return write_video(tmp_path_factory.mktemp("plain") / "plain.mp4", 12, clock, 25, beeps(12, 7))
