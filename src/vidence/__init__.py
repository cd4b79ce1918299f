"""Ask hours of video a question, and see the moments that prove the answer.

The names exported here are the public API. Every other module is internal.
"""

from typing import TYPE_CHECKING, Any

from vidence.base.errors import InputError, MediaError, ModelError, StoreError, VidenceError
from vidence.base.notes import Notes, NotesChapter, NotesPart, Statement
from vidence.base.regions import Region
from vidence.base.types import (
    Answer,
    Box,
    Chapter,
    Coverage,
    Cue,
    Estimate,
    Event,
    Evidence,
    Frame,
    Hit,
    Hypothesis,
    Overview,
    Removal,
    SearchResult,
    Speaker,
    Step,
    TakenIn,
    Usage,
    VideoInfo,
)
from vidence.setup.records import ModelChoice, SetupReport
from vidence.spans import Span

if TYPE_CHECKING:
    from vidence.library import Alert, Library

__version__ = "0.1.0"
__all__ = [
    "Alert",
    "Answer",
    "Box",
    "Chapter",
    "Coverage",
    "Cue",
    "Estimate",
    "Event",
    "Evidence",
    "Frame",
    "Hit",
    "Hypothesis",
    "InputError",
    "Library",
    "MediaError",
    "ModelChoice",
    "ModelError",
    "Notes",
    "NotesChapter",
    "NotesPart",
    "Overview",
    "Region",
    "Removal",
    "SearchResult",
    "SetupReport",
    "Span",
    "Speaker",
    "Statement",
    "Step",
    "StoreError",
    "TakenIn",
    "Usage",
    "VidenceError",
    "VideoInfo",
]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `vidence --help` loads none of it.
    if name in ("Alert", "Library"):
        from vidence import library

        return getattr(library, name)
    raise AttributeError(f"module 'vidence' has no attribute {name!r}")
