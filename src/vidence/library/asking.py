"""Have a question or a follow-up answered, and save the answer with the record of how it was made."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import Any, get_args

from pydantic import BaseModel

from vidence.answering import auto, run, strategies
from vidence.answering.inquiry import Inquiry
from vidence.base.errors import InputError
from vidence.base.meter import Meter
from vidence.base.regions import GivenRegion
from vidence.base.settings import RECORDED
from vidence.base.types import Answer, AskedScope, Question, Role
from vidence.library.core import Core
from vidence.library.scope import Paths, Scope, Time, each_of
from vidence.search.memory import Memory
from vidence.spans import Span
from vidence.store.answers import DamagedAnswer

_LONGEST_THREAD = 20


def thread_of(core: Core, answer_id: str | None) -> list[Answer]:
    """That answer, after those that it follows up."""
    thread = [] if answer_id is None else [core.answers.load(answer_id)]
    with suppress(InputError, DamagedAnswer):  # an answer may also have gone with a video
        while thread and thread[0].follows and len(thread) < _LONGEST_THREAD:
            thread.insert(0, core.answers.load(thread[0].follows))
    return thread


def scope_of(
    thread: Sequence[Answer], paths: Paths, start: Time, end: Time, within: Sequence[Span] | None, region: GivenRegion
) -> tuple[Scope, AskedScope]:
    """What a follow-up does not give is as it was. All videos are those that there are now."""
    named, (first, last) = each_of(paths), (_recorded(start), _recorded(end))
    asked = AskedScope(not named, first, last, None if within is None else list(within))
    if thread:
        earlier = thread[-1]
        is_of_other_files = bool(named) and not set(map(str, Scope(named).paths)) & set(earlier.sources)
        if start is None and end is None and within is None and not is_of_other_files:
            asked = replace(earlier.scope, all_videos=asked.all_videos)
        if not (named or earlier.scope.all_videos):
            named, asked = list(earlier.sources), replace(asked, all_videos=False)
        region = earlier.region if region is None else region
    return Scope(named, asked.start, asked.end, asked.within, region), asked


def _recorded(time: Time) -> str | float | None:
    return time.isoformat() if isinstance(time, datetime) else time


def inquiry_of(core: Core, question: Question, memory: Memory, meter: Meter, thread: Sequence[Answer]) -> Inquiry:
    return Inquiry(question, memory, core.chats, meter, auto.verify, thread)


def answer_question(core: Core, inquiry: Inquiry, scope: AskedScope, strategy: str, options: BaseModel) -> Answer:
    """It indexes what it needs. The speech is always tried first, so no answer depends on what was indexed before."""
    core.store.require_writable()
    memory, meter, answer = inquiry.memory, inquiry.meter, None

    def heard() -> Memory:
        with meter.off_the_clock():
            return core.heard(memory, meter)

    has_speech = any("speech" in clip.indexed.recipes for clip in memory.clips)
    if strategy == "auto" and has_speech and any(c.video.media.has_picture for c in memory.clips) and not memory.region:
        answer = run.answer_from_speech(inquiry, options, heard)
    if answer is None:
        with meter.off_the_clock():
            core.indexed(memory, meter, None if getattr(strategies.load(strategy), "NEEDS_INDEX", True) else ())
        answer = run.answer(inquiry, strategy, options)
    answer.scope, answer.region = scope, memory.region
    answer.follows = inquiry.thread[-1].answer_id if inquiry.thread else None
    return saved(core, answer, memory, meter, strategy, options.model_dump(mode="json"))


def saved(core: Core, answer: Answer, memory: Memory, meter: Meter, strategy: str, options: dict[str, Any]) -> Answer:
    answer.sources = {clip.video.name: clip.video.sha256 for clip in memory.clips}
    meter.step("answer", answer.answer or "No answer")
    settings = core.settings
    answer.strategy, answer.usage, answer.warnings, answer.trace = (
        strategy,
        meter.usage,
        meter.warnings,
        meter.steps,
    )
    answer.settings = {
        **{role: settings.spec(role) for role in get_args(Role) if role != "judge"},
        **settings.model_dump(include=RECORDED),
        "options": options,
    }
    core.answers.save_or_hold(answer, (clip.video.id for clip in memory.clips), meter)
    return answer
