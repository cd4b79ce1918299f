"""`Library`: every video that has been indexed under one home folder, and what can be asked of them.

Each method imports its own machinery, so that a command loads only what it runs.
"""

import builtins
import os
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from vidence.base.errors import InputError
from vidence.base.meter import Meter, OnStep
from vidence.base.notes import Notes
from vidence.base.paths import absolute
from vidence.base.regions import GivenRegion
from vidence.base.settings import load_settings
from vidence.base.types import (
    Answer,
    Chapter,
    Cue,
    Estimate,
    Event,
    Frame,
    Overview,
    Question,
    Removal,
    SearchResult,
    Speaker,
    TakenIn,
    VideoInfo,
    checked_text,
)
from vidence.index.clips import Clip
from vidence.index.indexer import Withdrawn
from vidence.library.core import Core
from vidence.library.failures import report
from vidence.library.scope import Paths, Scope, StrPath, Time, path_list
from vidence.media.stills import GivenPicture, read_picture
from vidence.models import hub
from vidence.recordings import chronology, fetching
from vidence.recordings.clocks import RecordedAt
from vidence.recordings.moved import source_of
from vidence.setup.records import ModelChoice, SetupReport
from vidence.spans import Span
from vidence.store.alerts import Alert
from vidence.store.catalog import stamp_of
from vidence.store.layers import Stage

if TYPE_CHECKING:
    from vidence.search.memory import Memory

Stop = threading.Event | None
_NO_CHAT_MODEL = "The index calls no chat model."


class Library:
    """Making one is instant: the store opens and models load when first needed. Threads may share it.

    `settings` are those of docs/commands.md, such as `model="ollama:qwen3-vl"`. Wherever a method takes
    `paths`, it is a file, a folder or several; with none it covers the whole library. `on_step` hears of
    progress, warnings and each step, and setting `stop` ends the work early.
    """

    def __init__(self, home: StrPath | None = None, **settings: Any) -> None:
        self._core = Core(load_settings(home=home, **settings))

    def with_settings(self, **changes: Any) -> "Library":
        """The same library with other settings. Loaded models are shared."""
        given = self._core.settings.model_dump()
        if changes.get("model"):
            given |= dict.fromkeys(("reasoner", "viewer", "captioner", "checker", "judge"))
        other = object.__new__(Library)
        other._core = Core(load_settings(**given | changes), like=self._core)
        return other

    def index(
        self,
        paths: Paths,
        *,
        subtitles: StrPath | None = None,
        recorded_at: str | datetime | None = None,
        objects: bool = False,
        captions: bool = False,
        ray: str | None = None,
        on_step: OnStep | None = None,
        stop: Stop = None,
    ) -> builtins.list[VideoInfo]:
        """Build what is missing. A bad file among several comes back incomplete, with its error as a warning.

        `subtitles` is for one video. `recorded_at` is when one video began, or for several a pattern of their paths
        or a correction of their clock. Both are remembered.
        `objects` also tracks things, and `captions` captions every stretch, ahead of any question.
        `ray` is a cluster's address, or "local".
        """
        from vidence.index.ray.cluster import ray_workers
        from vidence.library import captioning, stays

        core, began = self._core, None if recorded_at is None else RecordedAt(recorded_at)
        stages = stays.stages_to_index(core, objects)
        with self._metering(on_step, stop) as meter:
            opened, failed = core.open(paths, meter, None if subtitles is None else absolute(subtitles), began)
            report(failed.values(), meter, fatal=not opened)  # now, and not after hours of indexing
            plan = core.plan([Clip(indexed, indexed.whole) for indexed in opened], stages)
            broken = core.indexer.build(plan, meter, ray_workers(ray, core.settings, meter) if ray else None)
            failed |= {indexed.video.path: error for indexed, error in broken.items()}
            whole = [Clip(indexed, indexed.whole) for indexed in opened if indexed not in broken]
            report(broken.values(), meter, fatal=not (whole or all(isinstance(e, Withdrawn) for e in broken.values())))
            if captions:
                captioning.caption_ahead(core, whole, core.meter(on_step, stop))
        whole = [clip for clip in whole if core.catalog.holds(clip.video)]
        failed = {path: error for path, error in failed.items() if not isinstance(error, Withdrawn)}
        key = chronology.order_of([clip.video for clip in whole])
        infos = [clip.indexed.info() for clip in sorted(whole, key=lambda clip: key(clip.video))]
        return infos + [VideoInfo(str(path), 0.0, False, [str(error)]) for path, error in failed.items()]

    def estimate_index(
        self, paths: Paths, *, objects: bool = False, captions: bool = False, on_step: OnStep | None = None
    ) -> Estimate:
        """What `index` would ask of a chat model, and of the detector. Nothing is indexed."""
        from vidence.library import captioning, stays

        core, clips = self._core, self._core.clips(Scope(paths), Meter(on_step=on_step))
        estimate = captioning.estimate_ahead(core, clips) if captions else Estimate(notes=[_NO_CHAT_MODEL])
        return stays.with_estimate(core, clips, estimate) if objects else estimate

    def watch(
        self,
        dirs: Paths,
        *,
        alerts: Sequence[str] = (),
        region: GivenRegion = None,
        webhook: str | None = None,
        objects: bool = False,
        recorded_at: str | None = None,
        forget_after: str | float | None = None,
        poll: float | None = None,
        on_step: OnStep | None = None,
        stop: Stop = None,
    ) -> Iterator[TakenIn | Alert]:
        """Keep folders indexed while a recorder writes. It gives each file taken in and each alert, until `stop`.

        `forget_after` is an age, as "30d" or in seconds. `poll` lists the folders every so many seconds.
        """
        from vidence.watch.loop import Watch
        from vidence.watch.options import checked_options

        options = checked_options(path_list(dirs), alerts, region, webhook, objects, recorded_at, forget_after, poll)
        if options.rules and self._core.settings.check:
            self._core.chats.chat("checker", Meter())  # a misspelt model is refused now, and not at the first event
        return Watch(self._core, options, on_step, stop or threading.Event()).run()

    def overview(
        self,
        paths: Paths = None,
        *,
        start: Time = None,
        end: Time = None,
        sheet: bool = True,
        on_step: OnStep | None = None,
        stop: Stop = None,
    ) -> Overview:
        """Chapters and shots, what is black, silent or unread, and one labelled sheet. It calls no chat model."""
        from vidence.library import surveying

        with self._metering(on_step, stop) as meter:
            return surveying.overview_of(self._core, self._core.memory(Scope(paths, start, end), meter), sheet)

    def send_test_alert(self, webhook: str) -> Alert:
        """Post a made-up alert once, to see that alerts arrive. It raises if the receiver does not take it."""
        from vidence.watch.webhook import send_test_alert

        return send_test_alert(webhook)

    def outline(
        self,
        path: StrPath,
        *,
        titles: Mapping[Any, str] | None = None,
        on_step: OnStep | None = None,
        stop: Stop = None,
    ) -> builtins.list[Chapter]:
        """A video's chapters. `titles`, such as `{"12:30": "Budget"}`, are kept; giving them calls no model."""
        from vidence.library import noting

        with self._metering(on_step, stop) as meter:
            memory = self._one(Scope([path]), meter)
            return noting.outline(self._core, memory, self._core.meter(on_step, stop), titles)

    def notes(
        self,
        paths: Paths = None,
        *,
        out: StrPath | None = None,
        language: str | None = None,
        rewrite: str | Sequence[str] = (),
        urls: Mapping[Any, str] | None = None,
        start: Time = None,
        end: Time = None,
        on_step: OnStep | None = None,
        stop: Stop = None,
    ) -> Notes:
        """Recordings as one document. A capable model writes it, and the default models give an outline.

        `out` is a .md or .html file to save, with pictures. `rewrite` is a follow-up, or several in turn.
        `urls` says, by path, where readers can play each video.
        """
        from vidence.library import noting

        asked = noting.wishes(language, rewrite, urls, out)
        noting.require_able(self._core, asked)
        with self._metering(on_step, stop) as preparing:
            memory = self._core.memory(Scope(paths, start, end), preparing)
            meter = self._core.meter(on_step, stop)
            meter.steps += preparing.steps
            return noting.notes_on(self._core, memory, meter, asked)

    def estimate_notes(
        self,
        paths: Paths = None,
        *,
        language: str | None = None,
        rewrite: str | Sequence[str] = (),
        start: Time = None,
        end: Time = None,
        on_step: OnStep | None = None,
    ) -> Estimate:
        """The most that `notes` should take. Nothing is indexed and no model is called."""
        from vidence.library import noting

        asked = noting.wishes(language, rewrite, None, None)
        noting.require_able(self._core, asked)
        memory = self._core.memory(Scope(paths, start, end), Meter(on_step=on_step), stages=())
        return noting.estimate(self._core, memory, asked)

    def ask(
        self,
        question: str,
        paths: Paths = None,
        *,
        choices: Sequence[str] = (),
        strategy: str = "auto",
        options: Mapping[str, Any] | None = None,
        start: Time = None,
        end: Time = None,
        within: Sequence[Span] | None = None,
        region: GivenRegion = None,
        follow: str | None = None,
        on_step: OnStep | None = None,
        stop: Stop = None,
    ) -> Answer:
        """`options` are the strategy's settings. `start` and `end`, or several spans, and `region` narrow the scope.

        `follow` is the id of an earlier answer, whose scope, subject and moments this question takes up.
        """
        from vidence.answering import strategies
        from vidence.library.asking import answer_question, inquiry_of, scope_of, thread_of

        asked, chosen = _question(question, choices), strategies.options_for(strategy, options or {})
        thread = thread_of(self._core, follow)
        scope, as_given = scope_of(thread, paths, start, end, within, region)
        self._core.chats.chat("viewer", Meter())  # a misspelt model is refused before any indexing
        with hub.reporting_to(meter := self._core.meter(on_step, stop)):
            with meter.off_the_clock():
                memory = self._core.selected(scope, meter)
            inquiry = inquiry_of(self._core, asked, memory, meter, thread)
            return answer_question(self._core, inquiry, as_given, strategy, chosen)

    def submit(
        self,
        question: str,
        answer: str,
        cited: Sequence[Mapping[str, Any]],
        paths: Paths = None,
        *,
        on_step: OnStep | None = None,
        stop: Stop = None,
    ) -> Answer:
        """Save an answer of your own. Each cited moment has a `video`, a `start`, an `end` and perhaps a `quote`.

        A quote that is not there is refused. Only a capable checker can verify the answer. `paths` are all that was
        asked about, if that is more than the cited files.
        """
        from vidence.library import submitting

        with self._metering(on_step, stop) as meter:
            return submitting.submit(self._core, question, answer, cited, paths, meter, on_step, stop)

    def estimate(
        self,
        question: str,
        paths: Paths = None,
        *,
        choices: Sequence[str] = (),
        strategy: str = "auto",
        options: Mapping[str, Any] | None = None,
        start: Time = None,
        end: Time = None,
        region: GivenRegion = None,
        follow: str | None = None,
        on_step: OnStep | None = None,
    ) -> Estimate:
        """The most that `ask` should take. Nothing is indexed and no model is called."""
        from vidence.answering import run, strategies
        from vidence.library import stays
        from vidence.library.asking import inquiry_of, scope_of, thread_of

        asked, chosen = _question(question, choices), strategies.options_for(strategy, options or {})
        thread = thread_of(self._core, follow)
        scope, _ = scope_of(thread, paths, start, end, None, region)
        memory = self._core.memory(scope, Meter(on_step=on_step), stages=())
        inquiry = inquiry_of(self._core, asked, memory, Meter(), thread)
        estimate = run.estimate(inquiry, strategy, chosen)
        if run.may_track(inquiry, strategy):
            return stays.with_estimate(self._core, memory.clips, estimate)
        return estimate

    def search(
        self,
        phrase: str = "",
        paths: Paths = None,
        *,
        like: GivenPicture | None = None,
        top: int = 10,
        every: bool = False,
        source: str | Iterable[str] = (),
        exact: bool = False,
        start: Time = None,
        end: Time = None,
        region: GivenRegion = None,
        on_step: OnStep | None = None,
        stop: Stop = None,
    ) -> SearchResult:
        """The `top` moments, best first. With `every`, each occurrence, in time order.

        `like` is a picture to search by: a path or a Pillow image. With a phrase as well, a moment must fit both.
        `source` is picture, speech or screen_text, or several. `exact` gives each place that has these very words.
        """
        from vidence.answering.check.coverage import coverage_of
        from vidence.library import searching

        phrase = checked_text(phrase, "phrase") if like is None or phrase.strip() else ""
        if top < 1:
            raise InputError("the number of moments to give must be 1 or more")
        sources = searching.checked_sources(source, exact, like is not None)
        image, most = None if like is None else read_picture(like), None if every else top
        with self._metering(on_step, stop) as preparing:
            memory = self._core.memory(Scope(paths, start, end, region=region), preparing)
            meter = self._core.meter(on_step, stop)
            if image:
                hits = [moment.hit for moment in searching.by_picture(memory, image, phrase, most, meter)]
            else:
                hits = searching.by_words(self._core, memory, phrase, most, meter, sources, exact)
        return SearchResult(hits, coverage_of(memory), preparing.warnings + meter.warnings)

    def events(
        self,
        paths: Paths = None,
        *,
        labels: str | Iterable[str] = (),
        start: Time = None,
        end: Time = None,
        region: GivenRegion = None,
        on_step: OnStep | None = None,
        stop: Stop = None,
    ) -> builtins.list[Event]:
        """Each thing's stay in view, in time order. A label that the detector does not know is refused."""
        from vidence.library import stays

        with self._metering(on_step, stop) as meter:
            return stays.events_in(self._core, Scope(paths, start, end, region=region), labels, meter)

    def transcript(
        self,
        path: StrPath,
        *,
        start: Time = None,
        end: Time = None,
        screen: bool = False,
        on_step: OnStep | None = None,
        stop: Stop = None,
    ) -> builtins.list[Cue]:
        """The subtitles if there are any, and otherwise what Whisper hears. With `screen`, the screen text."""
        stage: Stage = "screen_text" if screen else "speech"
        with self._metering(on_step, stop) as meter:
            memory = self._one(Scope([path], start, end), meter, [stage])
        return [cue for clip in memory.clips for cue in memory.cues(clip, stage)]

    def speakers(
        self, path: StrPath, *, names: Mapping[str, str] | None = None, on_step: OnStep | None = None, stop: Stop = None
    ) -> builtins.list[Speaker]:
        """Who speaks. `names`, such as `{"Speaker 1": "Ann"}`, are kept; speakers given one name are merged."""
        from vidence.library.speakers import rename, speakers_of

        with self._metering(on_step, stop) as meter:
            indexed = self._one(Scope([path]), meter, ["speech"]).clips[0].indexed
            if names:
                rename(self._core, indexed, names)
            return speakers_of(self._core, indexed, meter)

    def frames(
        self,
        path: StrPath,
        times: Iterable[str | float] = (),
        *,
        start: Time = None,
        end: Time = None,
        count: int | None = None,
        region: GivenRegion = None,
        text: bool = False,
        max_side: int | None = None,
    ) -> builtins.list[Frame]:
        """The frame on screen at each time, or `count` of them from `start` to `end`. It needs no index.

        `region` is cut from the picture at its full size. With `text`, each frame's `text` is read afresh.
        """
        from vidence.library import looking

        scope, sampling = Scope(region=region), looking.Sampling(tuple(times), start, end, count)
        media, seconds = looking.planned(self._core, absolute(path), sampling)
        found = dict(looking.frames_by_time(self._core, media, seconds, scope, text, max_side))
        return [found[time] for time in seconds]

    def clip(
        self, path: StrPath, start: Time, end: Time, out: StrPath, *, on_step: OnStep | None = None, stop: Stop = None
    ) -> Path:
        """Save a stretch as an MP4, exact to the frame. It needs no index, and replaces no file but an earlier clip."""
        from vidence.library import cutting

        cutting.cut(self._core, Scope([path], start, end), target := absolute(out), Meter(on_step=on_step, stop=stop))
        return target

    def list(self) -> builtins.list[VideoInfo]:
        """The library's files, in the order that they were recorded and then by path."""
        videos, infos = self._core.videos(Meter()), []
        for video in sorted(videos, key=chronology.order_of(videos)):
            infos.append(info := self._core.indexer.peek(video).info())
            if stamp_of(video.path) not in (None, video.stamp):
                info.complete = False
                info.warnings.append("the file has changed: it is read again when next asked about")
        return infos

    def fetch(self, url: str, *, on_step: OnStep | None = None, stop: Stop = None) -> Path:
        """Download a video into the library's folder, once, with yt-dlp. No other method fetches a URL."""
        settings = self._core.settings
        return fetching.fetch(url, settings.home, Meter(on_step=on_step, stop=stop), settings.language)

    def remove(self, paths: Paths) -> builtins.list[Removal]:
        """Forget files. A video goes with its last copy, and with it the saved answers that rest on it.

        Of the videos themselves, only fetched ones are deleted.
        """
        from vidence.library import removing

        removals, _ = removing.remove(self._core, paths, all_or_none=True)
        return removals

    def show(self, answer_id: str) -> Answer:
        """A saved answer, with its trace."""
        return self._core.answers.load(answer_id)

    def answers(self, count: int = 50) -> builtins.list[Answer]:
        """The latest saved answers, newest first."""
        return self._core.answers.latest(count)

    def export(self, answer_id: str, out: StrPath, *, on_step: OnStep | None = None, stop: Stop = None) -> Path:
        """Write a saved answer as a zip: a report that opens offline, the cited clips and frames, and checksums."""
        from vidence.export.writer import moments_of, write_bundle
        from vidence.library.asking import thread_of

        answer, target, meter = self.show(answer_id), absolute(out), Meter(on_step=on_step, stop=stop)
        if target.suffix.lower() != ".zip":  # a slip of the shell's completion must not overwrite a video
            raise InputError(f"{target} does not end in .zip: give the name of the zip file to write")
        names = dict.fromkeys(moment.video for moment in moments_of(answer))
        media = {name: source_of(self._core.catalog, name, answer.sources[name], meter) for name in names}
        write_bundle(answer, media, target, meter, thread_of(self._core, answer.answer_id)[:-1])
        return target

    def models(self, named: str | None = None) -> builtins.list[ModelChoice]:
        """The chat models that this machine can use, the recommended one first; or just the one that is named."""
        from vidence.setup import choices

        settings = self._core.settings
        return choices.find(settings) if named is None else [choices.choice_for(named, settings)]

    def setup(
        self,
        model: str | ModelChoice | None = None,
        *,
        pull: bool = False,
        on_step: OnStep | None = None,
        stop: Stop = None,
    ) -> SetupReport:
        """Try a chat model, by default the recommended one. If it is fit it is saved, and answers from then on.

        To name a hosted model is to choose it: its `notice` in `models` says what leaves the machine.
        With `pull`, Ollama downloads a model that it lacks.
        """
        from vidence.library.setting_up import set_up

        choice = model if isinstance(model, ModelChoice) else self.models(model)[0]
        with self._metering(on_step, stop) as meter:
            return set_up(self, choice, pull, meter, stop)

    def close(self) -> None:
        if "store" in vars(self._core):
            self._core.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __getstate__(self) -> dict[str, Any]:
        return self._core.settings.model_dump()

    def __setstate__(self, settings: dict[str, Any]) -> None:
        self._core = Core(load_settings(**settings))

    @contextmanager
    def _metering(self, on_step: OnStep | None, stop: Stop = None) -> Iterator[Meter]:
        meter = Meter(on_step=on_step, stop=stop)
        with hub.reporting_to(meter):
            yield meter

    def _one(self, scope: Scope, meter: Meter, stages: Sequence[Stage] | None = None) -> "Memory":
        if os.path.isdir(path := scope.paths[0]):  # noqa: PTH112  (never raises)
            raise InputError(f"{path} is a folder: name one video or sound file")
        return self._core.memory(scope, meter, stages)


def _question(text: str, choices: Sequence[str]) -> Question:
    if isinstance(choices, str):
        raise InputError("the options are one string: give them as a list")
    return Question(text, tuple(choices))


def core_of(library: Library) -> Core:
    """For this package and for tests. It is no part of the public API, and no interface may import this module."""
    return library._core
