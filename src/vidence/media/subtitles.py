"""Read subtitles: a file, or a text track inside a video."""

import itertools
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Discard, Disposition, Stream

from vidence.base import limits
from vidence.base.errors import InputError
from vidence.base.text import decoded
from vidence.base.types import Cue
from vidence.media.container import check_file, reopened, sound_track
from vidence.media.cues import TERMINAL_CODE, clean_cues
from vidence.media.packets import Timed, read_packets
from vidence.media.record import Media
from vidence.media.telemetry import is_telemetry
from vidence.media.timed_text import STAMP, ranged_lines, seconds, stamped_lines, table, turns, without_cpp_marks
from vidence.media.word_documents import ZIP_MARK, document_lines
from vidence.spans import Span

_TEXT_CODECS = ("ass", "mov_text", "srt", "ssa", "subrip", "text", "webvtt")
_TIMING = re.compile(rf"({STAMP})\s*(?:--?|[–—])\s?>\s*({STAMP})(?![0-9:])")
_SBV_TIMING = re.compile(r"([0-9]{1,4}:[0-9]{2}:[0-9]{2}\.[0-9]{1,3}) ?, ?([0-9]{1,4}:[0-9]{2}:[0-9]{2}\.[0-9]{1,3})$")
_WEBEX_NAME = re.compile(r'(?:[0-9]+ )?"(.{1,200})" \([0-9]+\)')
_JSON = re.compile(r'\s*(?:\[\s*)?\{\s*["}]')
_TTML = re.compile(r"\s*<.{0,2000}?(?<=[<:])tt\s|\s*<tt\s", re.DOTALL)
_OPENING_BYTES, _OPENING_SECONDS = 8000, 10.0
_ASS_FIELDS = ["layer", "start", "end", "style", "name", "marginl", "marginr", "marginv", "effect", "text"]
_ASS_BRACES = re.compile(r"\{[^{}]*\}")
_ASS_DRAWING = re.compile(r"\{[^{}]{0,500}\\p[1-9][^{}]{0,500}\}[^{]*")


def read_subtitles(path: str | os.PathLike[str]) -> list[Cue]:
    """Plain cues from subtitles or a timed transcript. The formats are told apart by content."""
    path = Path(path)
    check_file(path, "a subtitle file")
    if path.stat().st_size > limits.SUBTITLE_BYTES:
        megabytes = limits.SUBTITLE_BYTES // 10**6
        raise InputError(f"{path} is larger than the limit of {megabytes} MB for subtitles: split it")
    data = path.read_bytes()
    return _cues(path, document_lines(path, data) if data.startswith(ZIP_MARK) else _lines(data))


def holds_telemetry(path: Path) -> bool:
    """Judged by its opening, since a drone writes a cue for every frame."""
    with suppress(InputError, OSError):  # reading it whole will say what is wrong
        check_file(path, "a subtitle file")
        with path.open("rb") as file:
            lines = _lines(file.read(_OPENING_BYTES))
            return is_telemetry(_cues(path, lines[:-1] if file.read(1) else lines))
    return False


def _lines(data: bytes) -> list[str]:
    text = TERMINAL_CODE.sub("", decoded(data))  # a captured console may colour the times too
    return [line.strip("\ufeff") for line in text.replace("\r\r\n", "\n").splitlines()]


def _cues(path: Path, lines: list[str]) -> list[Cue]:
    from vidence.media.json_transcripts import json_cues
    from vidence.media.ttml import ttml_cues

    text = "\n".join(lines)
    if _TTML.match(text):
        cues = ttml_cues(path, text)
    elif _JSON.match(text):
        cues = json_cues(path, text)
    else:
        cues = list(_ass_cues(path, lines)) or list(_timed_blocks(path, lines))
        cues = cues or ranged_lines(path, lines) or table(path, lines) or stamped_lines(lines) or turns(lines)
    if not cues and not (text.lstrip().startswith(("WEBVTT", "[Script Info]")) or _JSON.match(text)):
        fix = "export it with times, as SRT, VTT or Whisper's JSON, in UTF-8"
        raise InputError(f"{path} holds no subtitles that can be read, since no line has a time: {fix}")
    return clean_cues(map(without_cpp_marks, cues))


def _timed_blocks(path: Path, lines: list[str]) -> Iterator[Cue]:
    """SRT, WebVTT and SBV alike: a line with two times, and text up to the next cue's number or name."""
    timings = []
    for row, line in enumerate(lines):
        if match := _TIMING.match(line.strip()) or _SBV_TIMING.match(line.strip()):
            timings.append((row, seconds(match[1]), seconds(match[2])))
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
            is_number = body[-1].strip().isdigit() and (is_numbered or lines[last - 1].strip())
            if is_number or _WEBEX_NAME.fullmatch(body[-1].strip()):
                body.pop()
        named = _WEBEX_NAME.fullmatch(lines[row - 1].strip()) if row else None
        yield Cue(start, end, "\n".join(body), named[1] if named else None)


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
            if not (re.fullmatch(STAMP, start) and re.fullmatch(STAMP, end) and "text" in event):
                raise InputError(f"{path}, line {row}: give it the Start, End and Text that Format names")
            speaker = event.get("name") or event.get("actor")
            yield Cue(seconds(start), seconds(end), _ass_text(event["text"]), speaker)


def _ass_text(text: str) -> str:
    return _ASS_BRACES.sub("", _ASS_DRAWING.sub("", text))


def subtitle_tracks(container: InputContainer) -> list[Stream]:
    """The full text tracks, those in the spoken language first. Forced tracks hold only a few lines."""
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

    return sorted(tracks, key=rank, reverse=True)


def opens_with_telemetry(container: InputContainer, track: Stream) -> bool:
    packets = read_packets(container, list(container.streams), -(container.start_time or 0) / av.time_base)
    opening = itertools.takewhile(lambda item: item.due < _OPENING_SECONDS, packets)
    texts = [(item, text) for item in opening if item.track == track.index for text, _ in _texts(item, track)]
    return is_telemetry(clean_cues(Cue(item.time, item.end, text) for item, text in texts))


def embedded_subtitles(media: Media, rank: int = 0) -> list[Cue]:
    """The cues of a text track, by its place in `media.subtitle_languages`."""
    cues = []
    for part, share in media.parts_in(Span(0, media.duration)) if media.has_subtitles else ():
        with reopened(media, part) as container:
            if len(tracks := subtitle_tracks(container)) <= rank:
                continue
            track = tracks[rank]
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
