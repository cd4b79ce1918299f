"""The library as it stands, for the interfaces. Nothing here indexes, so it stays quick while a job does."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from PIL.Image import Image

from vidence.answering.check.coverage import coverage_of
from vidence.base.errors import InputError
from vidence.base.meter import Meter
from vidence.base.regions import Region
from vidence.base.types import Chapter, Cue, Event, RecordingGap, Removal, SearchResult, checked_text
from vidence.index.clips import Clip
from vidence.index.indexer import Indexed
from vidence.index.kind import IndexModels
from vidence.index.speech.subtitle_choice import fitted
from vidence.library import removing
from vidence.library.api import Library, core_of
from vidence.library.noting import chapters_so_far
from vidence.library.scope import Paths, Scope
from vidence.library.speakers import rename
from vidence.library.stays import estimate
from vidence.media import Media, read_subtitles
from vidence.recordings import folders
from vidence.recordings.cameras import UPLOADS, cameras
from vidence.recordings.chronology import gaps_between
from vidence.spans import total_seconds
from vidence.store.alerts import Alert, Alerts
from vidence.store.cache import Cache
from vidence.store.catalog import Video
from vidence.store.pauses import Pauses
from vidence.tracking.events import events_of
from vidence.tracking.searching import like as moments_like
from vidence.watch.options import digest


class Unknown(InputError):
    """No video, answer or job has that id."""


@dataclass(frozen=True)
class Where:
    """A scope that names its video by SHA-256. With none it is the whole library."""

    video: str | None = None
    camera: bool = False  # all the files of the camera that recorded `video`
    start: float | None = None
    end: float | None = None
    region: Region | None = None

    @property
    def only_video(self) -> str | None:
        return None if self.camera else self.video


@dataclass
class Found(SearchResult):
    untracked: int = 0  # videos in which small things may be missed, as their objects are not tracked yet


@dataclass
class Events:
    events: list[Event]
    complete: bool
    seconds_to_complete: float | None


class Browser:
    """Videos are named by their SHA-256, so a request can reach no other file."""

    def __init__(self, library: Library) -> None:
        self._library, self._core = library, core_of(library)
        self.home = self._core.settings.home
        self.uploads = self.home / UPLOADS

    def files(self) -> list[Path]:
        return [video.path for video in self._core.videos(Meter())]

    def files_at(self, path: Path, may_enter: Callable[[Path], bool]) -> list[Path]:
        """The files that a path stands for, in the library or not, and the folders under it that cannot be read."""
        files, failed = folders.expand([path], self._core.catalog, may_enter)
        if path in failed and not files:
            raise failed[path]
        return [*files, *failed]

    def stages_off(self) -> list[str]:
        """What the settings leave out of the index."""
        settings = self._core.settings
        models = {"speech": settings.listener, "screen_text": settings.ocr, "objects": settings.detector}
        return [stage for stage, model in models.items() if model.lower() == "none"]

    def indexed_seconds(self, sha256: str) -> float:
        if not (copies := self._core.catalog.copies(sha256)):
            return 0.0
        indexed = self._core.indexer.peek(copies[0])
        return indexed.whole.seconds - total_seconds(indexed.unread)

    def remove(self, paths: Paths) -> tuple[list[Removal], list[InputError]]:
        """As `Library.remove`, but a path that is not in the library fails alone."""
        return removing.remove(self._core, paths, all_or_none=False)

    def losses(self, sha256: str) -> tuple[int, int]:
        """How many saved answers and alerts would go with a video's last copy."""
        return removing.losses(self._core, self.copies(sha256))

    def is_upload(self, path: Path) -> bool:
        """Whether the page put this file in the home folder. A link there leads to one of the user's own."""
        return path.is_relative_to(self.uploads) and path.resolve().is_relative_to(self.uploads.resolve())

    def add(self, path: Path) -> str:
        """List a file without indexing it. Returns its SHA-256."""
        return self._core.catalog.add(path, Meter()).sha256

    def use_subtitles(self, sha256: str, file: Path) -> None:
        """From now on they are the video's speech. They have yet to be indexed."""
        video = self.video(sha256)
        if not fitted(read_subtitles(file), video.media.duration, file.name)[0]:
            raise InputError(f"no line of {file.name} falls within {video.path.name}: use its own subtitles")
        self._core.indexer.open(video, Meter(), file)

    def name_speakers(self, sha256: str, names: Mapping[str, str]) -> None:
        rename(self._core, self._indexed(sha256), names)

    def speakers_version(self, sha256: str) -> str:
        return digest(self._core.layers.speakers.names(self.video(sha256).id))

    def note_index_wanted(self, sha256: str) -> None:
        """So that `unfinished` finds it after a restart."""
        video = self.video(sha256)
        self._wanted(video).put(str(video.id), "wanted")

    def unfinished(self) -> list[str]:
        """The videos whose indexing was cut off: not those paused, nor those that a question read a part of."""
        paused = self.paused()
        wanted = (video for video in self._core.catalog.videos() if self._wanted(video).get(str(video.id)))
        present = (video for video in wanted if not video.missing and video.sha256 not in paused)
        return list(dict.fromkeys(video.sha256 for video in present if self._core.indexer.peek(video).unread))

    def paused(self) -> frozenset[str]:
        return Pauses(self._core.store).all()

    def set_paused(self, sha256: str, is_paused: bool) -> None:
        Pauses(self._core.store).set(self.video(sha256).id, is_paused)

    def sparing_paused(self) -> Library:
        """The library, but taking paused videos as far as they are indexed."""
        held = (video for sha256 in self.paused() for video in self._core.catalog.copies(sha256))
        if not (paused := frozenset(video.sha256 for video in held if self._core.indexer.peek(video).unread)):
            return self._library
        sparing = self._library.with_settings()
        core_of(sparing).paused = paused
        return sparing

    def video(self, sha256: str) -> Video:
        return self._copies(sha256)[0]

    def copies(self, sha256: str) -> list[Path]:
        """Those that are missing come last."""
        return [video.path for video in self._copies(sha256)]

    def same_camera(self, sha256: str) -> list[Video]:
        """In the order that they were recorded. A file with no recording time is alone."""
        video = self.video(sha256)
        found = cameras(self._core.catalog.videos()) if video.media.recorded_at else []
        return next((camera for camera in found if any(other.path == video.path for other in camera)), [video])

    def gaps(self, videos: Sequence[Video]) -> list[RecordingGap]:
        return gaps_between(videos)

    def alerts(self, videos: Sequence[Video]) -> list[Alert]:
        names = {video.name for video in videos}
        return [alert for alert in Alerts(self._core.store).of(video.id for video in videos) if alert.video in names]

    def latest_alerts(self, count: int) -> list[Alert]:
        return Alerts(self._core.store).latest(count)

    def paths(self, where: Where) -> list[Path] | None:
        if where.video is None:
            return None
        return [video.path for video in (self.same_camera(where.video) if where.camera else [self.video(where.video)])]

    def media(self, sha256: str) -> Media:
        """Refused if the file is gone or has changed."""
        video = self.video(sha256)
        video.require_unchanged()
        return video.media

    def contents(self, sha256: str) -> tuple[list[Chapter], list[Cue], list[Cue]]:
        """Chapters, speech and screen text."""
        whole = self._whole(sha256)
        memory = self._core.memory_of([whole])
        return chapters_so_far(memory), memory.cues(whole), memory.cues(whole, "screen_text")

    def events(self, sha256: str, region: Region | None) -> Events:
        whole = self._whole(sha256)
        memory = self._core.memory_of([whole])
        memory.region = region
        left = estimate(self._core, [whole]).seconds if _is_untracked(whole) else None
        return Events(events_of(memory, ()), not _is_untracked(whole), left)

    def search(self, phrase: str, where: Where, top: int, like: Image | None = None) -> Found:
        scope = Scope(self.paths(where), where.start, where.end, region=where.region)
        phrase, meter = checked_text(phrase, "phrase") if phrase.strip() or like is None else "", Meter()
        memory = self._core.memory(scope, meter, stages=())
        memory.prepare = lambda clips, stage: None
        moments = memory.search(phrase, top) if like is None else moments_like(memory, like, phrase, top)
        untracked = sum(map(_is_untracked, memory.clips)) if where.region or like else 0
        return Found([moment.hit for moment in moments], coverage_of(memory), meter.warnings, untracked)

    def _wanted(self, video: Video) -> Cache:
        """By the models, or a change of settings would start the whole library's indexing unasked."""
        models = self._core.settings.model_dump(include=set(IndexModels.SETTINGS) - {"threads"})
        return Cache(self._core.store, [video.id], f"index-wanted/{digest(models)}")

    def _indexed(self, sha256: str) -> Indexed:
        return self._core.indexer.peek(self.video(sha256))

    def _whole(self, sha256: str) -> Clip:
        indexed = self._indexed(sha256)
        return Clip(indexed, indexed.whole)

    def _copies(self, sha256: str) -> list[Video]:
        if not (copies := self._core.catalog.copies(sha256)):
            raise Unknown("that video is not in the library")
        return sorted(copies, key=lambda video: video.missing)


def _is_untracked(clip: Clip) -> bool:
    return "objects" in clip.indexed.recipes and bool(clip.indexed.missing("objects", clip.span))
