"""Videos from URLs, through yt-dlp. Each is fetched once, into a folder of its own under the library's home."""

import hashlib
import re
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from vidence.base import limits
from vidence.base.errors import InputError, missing_extra
from vidence.base.home import create
from vidence.base.meter import Meter
from vidence.base.text import well_formed

_URL = re.compile(r"https?://", re.IGNORECASE)
_DONE = ".fetched"  # holds the video's name, and is written last
_SUBTITLE_FORMATS = ("vtt", "srt", "ass", "ssa")
# yt-dlp warns of these for any plain file or page.
_ROUTINE = re.compile(r"Falling back on generic|Forcing generic|URL could be a direct video link")


def is_url(text: object) -> bool:
    return isinstance(text, str) and bool(_URL.match(text.strip()))


def folder_for(url: str, home: Path) -> Path:
    return home / "downloads" / hashlib.sha256(well_formed(url.strip()).encode()).hexdigest()[:12]


def fetch(url: str, home: Path, meter: Meter, language: str | None = None) -> Path:
    """`language` is the spoken one, if the user has named it."""
    from filelock import FileLock

    if not is_url(url):
        raise InputError(f"{url[:80]!r} is not a URL: give one that starts with http:// or https://")
    folder = folder_for(url, home)
    create(home, "downloads")
    with FileLock(folder.with_suffix(".lock")):
        done = folder / _DONE
        if not (done.is_file() and (folder / done.read_text("utf-8")).is_file()):
            try:
                folder.mkdir(0o700, exist_ok=True)
                done.write_text(_download(url.strip(), folder, meter, language).name, "utf-8")
            except (InputError, OSError):  # after a stop, by contrast, the part is kept for the next try
                shutil.rmtree(folder, ignore_errors=True)
                raise
        return folder / done.read_text("utf-8")


def is_fetched(path: Path, home: Path) -> bool:
    return path.parent.parent == home / "downloads" and (path.parent / _DONE).is_file()


def discard(path: Path, home: Path) -> None:
    """Delete a video if it is one that was fetched."""
    if is_fetched(path, home):
        shutil.rmtree(path.parent)


def _download(url: str, folder: Path, meter: Meter, language: str | None) -> Path:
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

    options = {
        "paths": {"home": str(folder)},
        "outtmpl": "%(title).120B.%(ext)s",
        "windowsfilenames": True,
        "format_sort": ["res:1080"],
        "subtitlesformat": "/".join(_SUBTITLE_FORMATS),
        "noplaylist": True,
        "extract_flat": "in_playlist",
        "playlist_items": "1:2",
        "skip_unavailable_fragments": False,  # a silent hole would shift every later time
        "cachedir": False,
        "retries": 3,
        "socket_timeout": 30,
        "color": "never",
        "noprogress": True,
        "logger": _Warnings(meter),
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
            found = fetcher.process_ie_result(found, download=False)
            file = Path(fetcher.process_ie_result(dict(found), download=True)["requested_downloads"][0]["filepath"])
    except (yt_dlp.utils.YoutubeDLError, KeyError, ValueError) as error:
        raise InputError(
            f"cannot fetch {url} ({_brief(error)}): check the address, or save the video yourself"
        ) from None
    if track := _spoken_track(found, language, meter):
        wanted = {"writesubtitles": True, "subtitleslangs": [re.escape(track)], "skip_download": True}
        try:
            with yt_dlp.YoutubeDL(options | wanted) as fetcher:
                fetcher.process_ie_result(found, download=True)
        except yt_dlp.utils.YoutubeDLError as error:
            for part in folder.glob("*.part"):
                part.unlink()
            meter.warn(f"the subtitles of {url} cannot be fetched, so its sound is transcribed ({_brief(error)})")
    return file


def _spoken_track(found: Mapping[str, Any], language: str | None, meter: Meter) -> str | None:
    """The subtitles in the language that is spoken. Where a site names none, a track that stands alone."""
    tracks: list[str] = [
        name
        for name, forms in (found.get("subtitles") or {}).items()
        if any(form.get("ext") in _SUBTITLE_FORMATS for form in forms)  # which leaves out a live chat
    ]
    originals = [name for name in found.get("automatic_captions") or {} if name.endswith("-orig")]
    spoken = _language(language or found.get("language") or next(iter(originals), ""))
    fitting = [name for name in tracks if _language(name) in (spoken, "")] if spoken else tracks
    if fitting and (spoken or len(set(map(_language, fitting))) == 1):
        return min(fitting, key=lambda name: (_language(name) != spoken, len(name)))
    if tracks:
        listed = ", ".join(tracks[:8])
        meter.warn(
            f"none of the subtitles ({listed}) is known to be in the spoken language, so the sound is transcribed"
        )
    return None


def _language(tag: str) -> str:
    """`ko` for `ko-KR` or `kor`, and nothing for one that is undetermined."""
    from yt_dlp.utils import ISO639Utils

    code = re.split("[-_]", tag.lower())[0]
    return "" if code == "und" else str(ISO639Utils.long2short(code) or code)


def _brief(error: object) -> str:
    noise = r"^ERROR: (\[[^]]*\] )?| \(caused by .*|; please report.*"
    return re.sub(noise, "", " ".join(str(error).split()))[:300]


class _Warnings:
    """A logger for yt-dlp. Its errors are raised as well, so they need no telling here."""

    def __init__(self, meter: Meter) -> None:
        self._meter = meter

    def warning(self, text: str) -> None:
        if not _ROUTINE.search(text):
            self._meter.warn(f"yt-dlp: {_brief(text)}")

    def debug(self, text: str) -> None:
        pass

    error = debug
