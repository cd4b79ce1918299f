"""One search, by words, by a picture or by both."""

from collections.abc import Iterable, Sequence

from PIL.Image import Image

from vidence.answering.tools.search import known_sources, merged, ranked
from vidence.base.errors import InputError
from vidence.base.meter import Meter
from vidence.base.types import Hit, Source
from vidence.index.clips import Moment
from vidence.library.core import Core
from vidence.recordings.chronology import some
from vidence.search.exact import exact_matches
from vidence.search.memory import Memory

_MOST_OCCURRENCES = 1000


def checked_sources(given: str | Iterable[str], exact: bool, by_picture: bool) -> list[Source]:
    sources = known_sources([given] if isinstance(given, str) else list(given), exact)
    if by_picture and (exact or (given and sources != ["picture"])):
        raise InputError("a search by a picture finds only pictures: leave out the source, and do not make it exact")
    return sources


def by_words(
    core: Core, memory: Memory, phrase: str, top: int | None, meter: Meter, sources: Sequence[Source], exact: bool
) -> list[Hit]:
    """With no `top`, or `exact`, each occurrence."""
    if exact:
        return [moment.hit for moment in exact_matches(memory, phrase, memory.clips, sources)]
    if top is None:
        from vidence.answering.offline.every import occurrences

        checker = core.chats.chat("checker", meter, memory.cache) if core.settings.check else None
        found = occurrences(phrase, memory, checker)
        if found.doubt:
            meter.warn(found.doubt)
        return [moment.hit for moment in found.moments if moment.source in sources]
    return [match.hit for match in merged(ranked(memory, phrase, memory.clips, sources, 2 * top))[:top]]


def by_picture(memory: Memory, image: Image, phrase: str, top: int | None, meter: Meter) -> list[Moment]:
    """Things are tracked first where that is asked for, or costs little and no whole frame will do."""
    from vidence.tracking.searching import like as moments_like

    if not any(clip.video.media.has_picture for clip in memory.clips):
        raise InputError(f"there is no picture in {some(memory.videos)}: search it by words")
    if memory.region or top is None:
        memory.prepare(memory.clips, "objects")
    moments = moments_like(memory, image, phrase, top or _MOST_OCCURRENCES)
    untracked = [c for c in memory.clips if "objects" in c.indexed.recipes and c.indexed.missing("objects", c.span)]
    if top is None:
        return sorted((moment for moment in moments if moment.score > 0.5), key=lambda m: memory.place(m.clip))
    if not untracked or any(moment.score > 0.5 for moment in moments):
        return moments
    if not memory.within(untracked).is_short:
        meter.warn("no whole frame is like it, and not all things have been tracked: index with --objects to find one")
        return moments
    memory.prepare(untracked, "objects")
    return moments_like(memory, image, phrase, top)
