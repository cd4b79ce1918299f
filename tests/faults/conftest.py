import shutil
from types import SimpleNamespace

import pytest
from support.mock_server import MockServer
from support.recordings import LIGHT, index_of, telltale, write_cards

from vidence import Library


@pytest.fixture(scope="package")
def undisturbed(tmp_path_factory):
    """A video, and its index as a run that met no fault leaves it."""
    folder = tmp_path_factory.mktemp("undisturbed")
    video = write_cards(folder / "cards.mp4", 8)
    video.with_suffix(".srt").write_text("1\n00:01:05,000 --> 00:01:08,000\nThis card is blue\n")
    with Library(folder / "home", **LIGHT) as library:
        library.index(video)
    return SimpleNamespace(video=video, home=folder / "home", index=index_of(folder / "home"))


@pytest.fixture
def indexed_home(undisturbed, tmp_path):
    return shutil.copytree(undisturbed.home, tmp_path / "home")


@pytest.fixture
def server():
    with MockServer(telltale) as running:
        yield running
