"""What the rooms hand each other and the user. `dataclasses.asdict` of a result is its JSON."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from vidence.base import limits
from vidence.base.errors import InputError
from vidence.base.regions import Region
from vidence.base.text import well_formed
from vidence.spans import Span

if TYPE_CHECKING:
    from PIL.Image import Image

Status = Literal["verified", "partial", "unverified", "not_found"]
Verdict = Literal["supported", "unclear", "contradicted", "unchecked"]
Source = Literal["picture", "speech", "screen_text"]
Role = Literal["reasoner", "viewer", "captioner", "checker", "judge"]
StepKind = Literal["progress", "plan", "search", "look", "call", "think", "check", "answer", "warning"]


def option_letter(index: int) -> str:
    """A to Z, then AA, AB and so on."""
    return (option_letter(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def checked_text(text: str, what: str) -> str:
    """A question, option or phrase, trimmed; refused if empty or past the limit."""
    if len(text) > limits.QUESTION_CHARACTERS:
        raise InputError(f"the {what} is longer than {limits.QUESTION_CHARACTERS:,} characters: shorten it")
    if not text.strip():
        raise InputError(f"the {what} is empty: type some words")
    return well_formed(text.strip())


@dataclass(frozen=True)
class Question:
    text: str
    choices: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if len(self.choices) > limits.OPTIONS:
            raise InputError(f"a question takes at most {limits.OPTIONS} options, not {len(self.choices):,}")
        object.__setattr__(self, "text", checked_text(self.text, "question"))
        object.__setattr__(self, "choices", tuple(checked_text(choice, "option") for choice in self.choices))

    @property
    def lettered(self) -> dict[str, str]:
        return {option_letter(index): choice for index, choice in enumerate(self.choices)}


@dataclass(frozen=True)
class Frame:
    """An upright RGB picture, as a player shows it, and the time at which it comes on screen."""

    time: float
    image: "Image"
    text: str | None = None  # what is written in it, where that was asked for


@dataclass(frozen=True)
class Cue:
    """A timed line of speech, subtitles or screen text."""

    start: float
    end: float
    text: str
    speaker: str | None = None


@dataclass(frozen=True)
class Speaker:
    """`seconds` is the talking time. `start`, `end` and `text` are of one line to know the voice by."""

    speaker: str
    seconds: float
    lines: int
    start: float
    end: float
    text: str


@dataclass(frozen=True)
class Chapter:
    start: float
    end: float
    title: str
    summary: str = ""


@dataclass
class VideoInfo:
    video: str
    duration: float
    complete: bool
    warnings: list[str] = field(default_factory=list)
    sha256: str = ""
    missing: bool = False
    has_picture: bool = True
    has_sound: bool = True
    unreadable: list[Span] = field(default_factory=list)
    recorded_at: str | None = None  # ISO 8601; it has no offset where the time zone is unknown


@dataclass
class Removal:
    """One file that the library has forgotten, and what went with it."""

    video: str
    answers_removed: int = 0
    alerts_removed: int = 0


@dataclass(frozen=True)
class Box:
    """Where a thing is at one time, in fractions of the picture from its top left."""

    time: float
    x1: float
    y1: float
    x2: float
    y2: float

    @property
    def region(self) -> Region:
        return Region(self.x1, self.y1, self.x2, self.y2)


@dataclass
class Event:
    """One thing's stay in view. `direction` is None for what goes nowhere."""

    video: str
    start: float
    end: float
    time_of_day: str | None
    label: str
    direction: str | None
    boxes: list[Box] = field(default_factory=list)


@dataclass
class Hit:
    video: str
    start: float
    end: float
    score: float
    source: Source
    text: str = ""
    time_of_day: str | None = None  # of `start`, written as `VideoInfo.recorded_at` is
    speaker: str | None = None
    boxes: list[Box] = field(default_factory=list)
    also: list["Hit"] = field(default_factory=list)  # what else matched in the same seconds


@dataclass
class Evidence:
    video: str
    start: float
    end: float
    source: Source
    text: str = ""
    frames: list[float] = field(default_factory=list)
    verdict: Verdict = "unchecked"
    time_of_day: str | None = None
    speaker: str | None = None
    boxes: list[Box] = field(default_factory=list)  # of one thing, in time order


@dataclass
class Hypothesis:
    claim: str
    verdict: Verdict


@dataclass
class Stretch:
    video: str
    start: float
    end: float


@dataclass
class RecordingGap:
    """Time of day that falls between two files of a camera, and so was never searched."""

    after: str
    before: str
    start: str
    end: str
    seconds: float


@dataclass
class Coverage:
    searched_seconds: float = 0.0
    longest_unseen_seconds: float = 0.0
    unreadable: list[Stretch] = field(default_factory=list)
    searched: list[Stretch] = field(default_factory=list)
    gaps: list[RecordingGap] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)  # files and folders that could not be read at all
    unread_text_seconds: float = 0.0  # with writing on screen that no recogniser could read


@dataclass
class SearchResult:
    hits: list[Hit]
    coverage: Coverage
    warnings: list[str] = field(default_factory=list)


@dataclass
class Section:
    """A chapter of an overview. `title` and `summary` are there once a chat model has outlined the video."""

    video: str
    start: float
    end: float
    time_of_day: str | None
    shots: int
    words: int  # that are spoken
    topic: str
    screen_text: str
    title: str = ""
    summary: str = ""


@dataclass
class Overview:
    text: str
    chapters: list[Section]
    shots: list[Stretch]
    black: list[Stretch]
    silent: list[Stretch]  # with no speech
    unread: list[Stretch]
    sheet: "Image | None" = None


@dataclass
class Usage:
    """Calls, frames and tokens count cached replies too. Only `cost_usd` is what this run really spent."""

    model_calls: int = 0
    frames_seen: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float = 0.0
    seconds: float = 0.0
    cached_calls: int = 0
    uncached_cost_usd: float = 0.0


@dataclass
class Estimate:
    """The most that a piece of work should take. The price is None for a model with no known price."""

    model_calls: int = 0
    frames: int = 0
    cost_usd: float | None = 0.0
    seconds: float | None = None
    notes: list[str] = field(default_factory=list)


@dataclass
class Step:
    """One event of a run. `progress` steps carry `done` of `total`, and stay out of the saved trace."""

    kind: StepKind
    text: str
    seconds: float = 0.0
    stretches: list[Stretch] = field(default_factory=list)
    done: float | None = None
    total: float | None = None
    data: dict[str, Any] = field(default_factory=dict)


@dataclass
class AskedScope:
    """What a question was asked of, as it was given, for a follow-up to take up."""

    all_videos: bool = False
    start: str | float | None = None
    end: str | float | None = None
    within: list[Span] | None = None


@dataclass
class Answer:
    answer_id: str
    question: str
    status: Status
    answer: str | None
    choice: str | None
    explanation: str
    hypotheses: list[Hypothesis] = field(default_factory=list)
    evidence: list[Evidence] = field(default_factory=list)
    coverage: Coverage = field(default_factory=Coverage)
    usage: Usage = field(default_factory=Usage)
    warnings: list[str] = field(default_factory=list)
    nearest: list[Hit] = field(default_factory=list)  # with not_found: what came closest
    stopped: str | None = None  # why the run ended early, if it did
    choices: list[str] = field(default_factory=list)
    strategy: str = "auto"
    settings: dict[str, Any] = field(default_factory=dict)  # the models and the strategy's settings
    sources: dict[str, str] = field(default_factory=dict)  # the SHA-256 of each video asked about, by path
    asked_at: str = ""
    trace: list[Step] = field(default_factory=list, repr=False)
    region: Region | None = None
    follows: str | None = None  # the id of the answer that this follows up
    read_as: str | None = None  # a follow-up, with what it was taken to be about
    scope: AskedScope = field(default_factory=AskedScope)
    saved: bool = True  # False where the store had no room for it


@dataclass(frozen=True, kw_only=True)
class TakenIn:
    """A file has been indexed and checked. If it is `growing`, its last minute or so is still to come."""

    kind: Literal["indexed"] = "indexed"
    video: str
    duration: float
    growing: bool = False
    warnings: list[str] = field(default_factory=list)
