import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from support.shelf import colour_video

from vidence import InputError, limits

pytest.importorskip("yt_dlp")
pytestmark = pytest.mark.models


@pytest.fixture
def site(tmp_path, monkeypatch):
    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            server.requests += 1

    folder = colour_video(tmp_path / "site" / "red.mp4").parent
    colour_video(folder / "blue.mp4", "blue")
    (folder / "one.html").write_text('<title>../50% "off" %(id)s</title><video src="red.mp4"></video>')
    (folder / "two.html").write_text('<title>Two</title><video src="red.mp4"></video><video src="blue.mp4"></video>')
    (folder / "none.html").write_text("<title>Words</title>")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        server.url, server.requests = f"http://127.0.0.1:{server.server_port}", 0
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_url_is_fetched_once_and_deleted_with_its_index(vidence, site, tmp_path):
    url = f"{site.url}/red.mp4"
    ran = vidence("search", "red", url, "--json")
    file, requests = Path(ran.records[0]["hits"][0]["video"]), site.requests
    assert not ran.err and file.read_bytes() == (tmp_path / "site" / "red.mp4").read_bytes()
    assert vidence("frames", url, "1", "--out", "out").status == 0 and site.requests == requests
    assert vidence("remove", url).status == 0 and not file.exists()


def test_a_page_gives_its_video_whatever_its_title(library, site, tmp_path):
    file = library.fetch(f"{site.url}/one.html")
    assert file.parent.parent == tmp_path / "home" / "downloads" and library.index(file)[0].duration == 4


def test_a_bad_url_fails_alone_and_never_widens_to_the_library(vidence, site):
    ran = vidence("index", f"{site.url}/absent.mp4", f"{site.url}/blue.mp4", "--json")
    assert ran.status == 2 and "404" in ran.err and ran.records[0]["complete"]
    assert "cannot fetch" in vidence("search", "blue", f"{site.url}/none.html").refusal()
    assert "list of videos" in vidence("search", "blue", f"{site.url}/two.html").refusal()


def test_the_limit_and_the_missing_extra_are_named(vidence, site, monkeypatch):
    monkeypatch.setattr(limits, "UPLOAD_BYTES", 100)
    assert "limit of 100 bytes" in vidence("index", f"{site.url}/red.mp4").refusal()
    monkeypatch.setitem(sys.modules, "yt_dlp", None)
    assert '"url" extra' in vidence("index", f"{site.url}/red.mp4").refusal(1)


def test_only_fetch_fetches(library, site):
    with pytest.raises(InputError, match="is a URL"):
        library.index(f"{site.url}/red.mp4")
    with pytest.raises(InputError, match="not a URL"):
        library.fetch("site/red.mp4")
    assert site.requests == 0
