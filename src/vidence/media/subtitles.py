"""Find and read subtitles: SRT, WebVTT and ASS files beside a video, or a text track inside it."""

import os
import re
import time
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

import av
import chardet
from av.container import InputContainer
from av.stream import Discard, Disposition, Stream

from vidence import limits
from vidence.errors import InputError
from vidence.media.container import MEDIA_SUFFIXES, check_file, reopened, sound_track
from vidence.media.cues import clean_cues
from vidence.media.packets import Timed, read_packets
from vidence.media.record import Media
from vidence.spans import Span
from vidence.types import Cue

_SUFFIXES = (".srt", ".vtt", ".ass", ".ssa")
_TEXT_CODECS = ("ass", "mov_text", "srt", "ssa", "subrip", "text", "webvtt")
_LANGUAGES = "arabic|chinese|dutch|english|french|german|hindi|italian|japanese|korean|portuguese|russian|spanish"
_LABEL = re.compile(rf"[a-z]{{2,3}}(?:[-_][a-z0-9]{{2,8}}){{0,2}}|{_LANGUAGES}|auto|default|transcript")
_STAMP = r"(?:[0-9]{1,4}:)?[0-9]{1,2}:[0-9]{1,2}(?:[.,][0-9]{1,9})?"
_TIMING = re.compile(rf"({_STAMP})\s*(?:--?|[–—])\s?>\s*({_STAMP})(?![0-9:])")
_ASS_FIELDS = ["layer", "start", "end", "style", "name", "marginl", "marginr", "marginv", "effect", "text"]
_ASS_BRACES = re.compile(r"\{[^{}]*\}")
_ASS_DRAWING = re.compile(r"\{[^{}]{0,500}\\p[1-9][^{}]{0,500}\}[^{]*")


def find_subtitles(video_path: str | os.PathLike[str]) -> Path | None:
    """The subtitle file beside a video: `name.srt`, `name.mp4.srt` or `name.en.vtt`, in any case."""
    video = Path(video_path)
    try:
        beside = _listing(video.parent)
    except OSError:
        return None
    stem, full = _folded(video.stem), _folded(video.name)
    names = list(beside)  # in order, and "/" comes right after "."
    related = {
        name: os.path.splitext(name)  # noqa: PTH122
        for name in names[bisect_left(names, f"{stem}.") : bisect_left(names, f"{stem}/")]
    }
    # "talk.de.srt" belongs to "talk.de.mp4" if there is one, and "talk.mov.srt" to "talk.mov".
    others = [base for base, suffix in related.values() if suffix in MEDIA_SUFFIXES and base != stem]
    ranked = []
    for name, (base, suffix) in related.items():
        if suffix not in _SUFFIXES or any(f"{base}.".startswith(f"{other}.") for other in others):
            continue
        is_exact = f"{base}.".startswith(f"{full}.")
        labels = base.removeprefix(full if is_exact else stem).split(".")[1:]
        if all(_LABEL.fullmatch(label) and f".{label}" not in MEDIA_SUFFIXES for label in labels):
            english = any(re.match(r"en(g|glish)?\b", label) for label in labels)
            ranked.append((not is_exact, bool(labels), not english, _SUFFIXES.index(suffix), name))
    return next((path for *_, name in sorted(ranked) if (path := video.parent / beside[name]).is_file()), None)


def _listing(folder: Path) -> dict[str, str]:
    """A search asks about each video of a folder in turn, so one that has been quiet is listed once a second."""
    changed, now = folder.stat().st_mtime, time.time()
    return _list(folder, changed, int(now) if now > changed + 3 else now)


@lru_cache(maxsize=16)
def _list(folder: Path, *_when: float) -> dict[str, str]:
    return dict(sorted({_folded(name): name for name in sorted(os.listdir(folder), reverse=True)}.items()))  # noqa: PTH208


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def read_subtitles(path: str | os.PathLike[str]) -> list[Cue]:
    """Plain cues from an SRT, WebVTT or ASS file, told apart by content."""
    path = Path(path)
    check_file(path, "a subtitle file")
    if path.stat().st_size > limits.SUBTITLE_BYTES:
        megabytes = limits.SUBTITLE_BYTES // 10**6
        raise InputError(f"{path} is larger than the limit of {megabytes} MB for subtitles: split it")
    data = path.read_bytes()
    found = chardet.detect(data, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(data))
    text = data.decode(found["encoding"] or "utf-8", errors="replace")
    lines = [line.strip("\ufeff") for line in text.replace("\r\r\n", "\n").splitlines()]
    cues = list(_ass_cues(path, lines)) or list(_timed_blocks(path, lines))
    if not cues and not text.lstrip().startswith(("WEBVTT", "[Script Info]")):
        raise InputError(f"{path} holds no subtitles that can be read: save it as SRT, VTT or ASS, in UTF-8")
    return clean_cues(cues)


def _timed_blocks(path: Path, lines: list[str]) -> Iterator[Cue]:
    """SRT and WebVTT alike: a line with two times, and text up to the next cue's number or name."""
    timings = []
    for row, line in enumerate(lines):
        if match := _TIMING.match(line.strip()):
            timings.append((row, _seconds(match[1]), _seconds(match[2])))
        elif "-->" in line and re.match(r"\s*-?[0-9]+:[0-9]", line):
            example = "00:01:02,500 --> 00:01:04,000"
            raise InputError(f"{path}, line {row + 1}: write the times {line.strip()[:40]!r} as {example}")
    is_vtt = any(line.lstrip().startswith("WEBVTT") for line in lines[:3])
    is_numbered = bool(timings) and any(line.strip().isdigit() for line in lines[: timings[0][0]])
    is_double_spaced = not any(line for row, _, _ in timings for line in lines[row + 1 : row + 2])
    ends = [row for row, _, _ in timings[1:]] + [len(lines)]
    for (row, start, end), last in zip(timings, ends, strict=False):
        body = lines[row + 1 : last]
        if is_vtt and "" in body and not is_double_spaced:
            body = body[: body.index("")]  # notes, styles and the next cue's name follow an empty line
        elif last < len(lines):
            body = "\n".join(body).rstrip().split("\n")
            if body[-1].strip().isdigit() and (is_numbered or lines[last - 1].strip()):
                body.pop()
        yield Cue(start, end, "\n".join(body))


def _ass_cues(path: Path, lines: list[str]) -> Iterator[Cue]:
    fields, in_events = _ASS_FIELDS, False
    for row, line in enumerate(lines, 1):
        label, _, rest = line.strip().partition(":")
        if label.startswith("["):
            in_events = label.lower() == "[events]"
        elif in_events and label.lower() == "format":
            fields = [name.strip().lower() for name in rest.split(",")]
        elif in_events and label.lower() == "dialogue":
            event = dict(zip(fields, rest.split(",", len(fields) - 1), strict=False))
            start, end = event.get("start", "").strip(), event.get("end", "").strip()
            if not (re.fullmatch(_STAMP, start) and re.fullmatch(_STAMP, end) and "text" in event):
                raise InputError(f"{path}, line {row}: give it the Start, End and Text that Format names")
            speaker = event.get("name") or event.get("actor")
            yield Cue(_seconds(start), _seconds(end), _ass_text(event["text"]), speaker)


def _ass_text(text: str) -> str:
    return _ASS_BRACES.sub("", _ASS_DRAWING.sub("", text))


def _seconds(stamp: str) -> float:
    parts = reversed(stamp.replace(",", ".").split(":"))
    return round(sum(float(part) * 60.0**place for place, part in enumerate(parts)), 3)


def subtitle_track(container: InputContainer) -> Stream | None:
    """The full text track, by preference in the spoken language. Forced tracks hold only a few lines."""
    sound = sound_track(container)
    spoken = sound.language if sound and sound.language != "und" else None
    tracks = [
        stream
        for stream in container.streams.subtitles
        if stream.codec_context
        and stream.codec_context.name in _TEXT_CODECS
        and not stream.disposition & (Disposition.forced | Disposition.comment)
        and not re.search(r"(?<!non-)\bforced\b|^signs\b", stream.metadata.get("title", ""), re.IGNORECASE)
    ]

    def rank(stream: Stream) -> tuple[bool, bool]:
        return bool(spoken) and stream.language == spoken, bool(stream.disposition & Disposition.default)

    return max(tracks, key=rank, default=None)


def embedded_subtitles(media: Media) -> list[Cue]:
    cues = []
    for part, share in media.parts_in(Span(0, media.duration)) if media.has_subtitles else ():
        with reopened(media, part) as container:
            if (track := subtitle_track(container)) is None:
                continue
            for stream in container.streams:
                stream.discard = Discard.default if stream.index == track.index else Discard.all
            for item in read_packets(container, [track], part.start - part.origin):
                start, end = round(max(item.time, part.start), 3), round(item.end, 3)
                if start < share.end and item.end >= part.start:
                    cues += [Cue(start, end, text, speaker) for text, speaker in _texts(item, track)]
    return clean_cues(cues)


def _texts(item: Timed, track: Stream) -> list[tuple[str, str | None]]:
    if track.codec_context.name in ("srt", "subrip", "text", "webvtt"):  # decoding would drop <v Name>
        return [(bytes(item.packet).decode(errors="replace"), None)]
    try:
        events = [event.ass.decode(errors="replace").split(",", 8) for event in item.packet.decode()]
    except av.FFmpegError:
        return []
    return [(_ass_text(event[8]), event[3]) for event in events if len(event) == 9]
