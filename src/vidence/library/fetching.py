"""Videos from URLs, through yt-dlp. Each is fetched once, into a folder of its own under the library's home."""

import hashlib
import logging
import re
import shutil
from pathlib import Path
from typing import Any

from filelock import FileLock

from vidence import limits
from vidence.errors import InputError, missing_extra
from vidence.meter import Meter

_URL = re.compile(r"https?://", re.IGNORECASE)
_DONE = ".fetched"  # holds the video's name, and is written last


def is_url(text: object) -> bool:
    return isinstance(text, str) and bool(_URL.match(text.strip()))


def folder_for(url: str, home: Path) -> Path:
    return home / "downloads" / hashlib.sha256(url.strip().encode(errors="replace")).hexdigest()[:12]


def fetch(url: str, home: Path, meter: Meter) -> Path:
    if not is_url(url):
        raise InputError(f"{url[:80]!r} is not a URL: give one that starts with http:// or https://")
    folder = folder_for(url, home)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        done = folder / _DONE
        if not (done.is_file() and (folder / done.read_text("utf-8")).is_file()):
            done.write_text(_download(url.strip(), folder, meter).name, "utf-8")
        return folder / done.read_text("utf-8")


def discard(path: Path, home: Path) -> None:
    """Delete a video if it is one that was fetched."""
    if path.parent.parent == home / "downloads" and (path.parent / _DONE).is_file():
        shutil.rmtree(path.parent)


def _download(url: str, folder: Path, meter: Meter) -> Path:
    try:
        import yt_dlp
    except ImportError:
        raise missing_extra("url", "Fetching a URL") from None

    def report(state: dict[str, Any]) -> None:
        meter.raise_if_stopped()
        done, total = state.get("downloaded_bytes") or 0, state.get("total_bytes") or state.get("total_bytes_estimate")
        if max(done, state.get("total_bytes") or 0) > limits.UPLOAD_BYTES:
            raise InputError(f"{url} is larger than the limit of {limits.UPLOAD_BYTES:,} bytes: fetch a part of it")
        if total:
            meter.progress("Downloading", min(done, total), total)

    silent = logging.Logger("yt-dlp")
    silent.disabled = True
    options = {
        "paths": {"home": str(folder)},
        "outtmpl": "%(title).120B.%(ext)s",
        "windowsfilenames": True,
        "format_sort": ["res:1080"],
        "writesubtitles": True,
        "noplaylist": True,
        "extract_flat": "in_playlist",
        "playlist_items": "1:2",
        "skip_unavailable_fragments": False,  # a silent hole would shift every later time
        "cachedir": False,
        "retries": 3,
        "socket_timeout": 30,
        "color": "never",
        "noprogress": True,
        "logger": silent,
        "progress_hooks": [report],
    }
    try:
        with yt_dlp.YoutubeDL(options) as fetcher:
            found = fetcher.extract_info(url, download=False)
            if len(found.get("entries", [found])) != 1:
                raise InputError(f"{url} is a list of videos: give the address of each one")
            found = found.get("entries", [found])[0]
            if found.get("is_live"):
                raise InputError(f"{url} is a live stream: record it to a file first")
            fetcher.params["extract_flat"] = False
            return Path(fetcher.process_ie_result(found, download=True)["requested_downloads"][0]["filepath"])
    except (yt_dlp.utils.YoutubeDLError, KeyError, ValueError) as error:
        cause = re.sub(r"^ERROR: (\[[^]]*\] )?| \(caused by .*|; please report.*", "", " ".join(str(error).split()))
        raise InputError(f"cannot fetch {url} ({cause[:200]}): check the address, or save the video yourself") from None
