"""The speech stage: find the voice, have Whisper hear it in the right language, and make sentences of the words."""

from dataclasses import replace

from vidence.base.types import Cue
from vidence.index.cores import Cores
from vidence.index.speech import languages
from vidence.index.speech.channels import Source, apart, without_echoes
from vidence.index.speech.sentences import cues_of
from vidence.index.speech.windows import BRIEF, MARGIN, Window, nearest, packed
from vidence.media import Media, read_sound
from vidence.models.recogniser import Hearing, Recogniser
from vidence.models.voice import RATE, Sound, Voice
from vidence.models.whisper import Word
from vidence.spans import Span, subtract

_REACH = 10.0  # how far past its end a chunk may go to finish a sentence
_ONE_CORE = Cores(1)
_PAUSE = 0.4  # long enough to hand over in


def transcribe(
    media: Media,
    span: Span,
    recogniser: Recogniser,
    damage: list[Span],
    around: list[Span] | None = None,
    cores: Cores = _ONE_CORE,
) -> list[Cue]:
    """The speech that this chunk owns, as sentences.

    Neighbouring chunks hand over in the first pause after their common edge, so the last cues may lie up
    to `_REACH` seconds past the span, and the next chunk leaves them out. If more is heard, to tell the language,
    that stretch is added to `around`.
    """
    owned = Span(_handover(media, span.start), _handover(media, span.end))
    if not owned.seconds:
        return []
    sound = read_sound(media, owned, damage)
    voice = Voice(sound)
    sources = apart(media, owned, voice) or [Source(None, sound, voice)]
    whole = Span(0, len(sound) / RATE)
    windows = [[Window(one.sound, pieces, recogniser) for pieces in packed(one.voice, whole)] for one in sources]
    if not (all_windows := [window for its in windows for window in its]):
        return []
    cores.map(lambda window: window.hearing.encode(), all_windows)
    usual = languages.prevailing(all_windows, media, owned, recogniser, around)
    Hearing.read_together([window.hearing for window in all_windows], usual)
    lines = [
        replace(line, speaker=source.label)
        for source, its in zip(sources, windows, strict=True)
        for line in cues_of(_words(its, usual, source, recogniser, cores), source.voice, owned.start)
    ]
    return without_echoes(lines, sources, owned.start) if len(sources) > 1 else lines


def _words(windows: list[Window], usual: str, source: Source, recogniser: Recogniser, cores: Cores) -> list[Word]:
    sound, voice = source.sound, source.voice

    def words_of(window: Window) -> list[Word]:
        parts = languages.heard_apart(window, usual, sound, voice, recogniser)
        return [
            word for part, heard in parts for word in heard + _skipped(part, heard, usual, sound, voice, recogniser)
        ]

    words = [word for heard in cores.map(words_of, windows) for word in heard]
    stretches = voice.with_faint()
    return [_on_voice(word, stretches) for word in sorted(words, key=lambda word: word.start)]


def _handover(media: Media, edge: float) -> float:
    """Both neighbours work this out from the very same samples, and so agree to the sample."""
    if edge <= 0 or edge >= media.duration:
        return min(max(edge, 0), media.duration)
    lead = min(edge, 1.0)  # the detector needs a run-up
    sound = read_sound(media, Span(edge - lead, min(edge + _REACH, media.duration)), [])
    voice, ahead = Voice(sound), Span(lead, len(sound) / RATE)
    pauses = [pause for pause in subtract(ahead, voice.stretches()) if pause.seconds >= _PAUSE]
    cut = min(pauses[0].middle, pauses[0].start + MARGIN) if pauses else voice.best_cut(ahead)
    return edge - lead + cut


def _skipped(
    window: Window, words: list[Word], usual: str, sound: Sound, voice: Voice, recogniser: Recogniser
) -> list[Word]:
    """Where people talk at once, Whisper follows one, or stops. Each plain voice left without words is heard alone."""
    covered, found = [Span(word.start, word.end) for word in words], []
    language = words[0].language if words else usual
    for gap in (gap for piece in window.pieces for gap in subtract(piece, covered)):
        if gap.seconds < BRIEF or voice.certainty(gap) < 0.5 or [gap] == window.pieces:
            continue
        again = Window(sound, [gap], recogniser)
        # A babble can sound certain to be in a language in which it does not read.
        candidates = languages.language_of(again, language), language
        if fluent := next((one for one in candidates if again.hearing.fluency(one) > languages.FLUENT), None):
            found += again.words(fluent)
    return found


def _on_voice(word: Word, stretches: list[Span]) -> Word:
    """Whisper's times spill into the pauses; the detector's do not."""
    said = Span(word.start, word.end)
    stretch = stretches[nearest(said, stretches)]
    said = said.within(stretch)
    start = stretch.start if said.start - stretch.start < MARGIN else said.start
    end = stretch.end if stretch.end - said.end < MARGIN else said.end
    return replace(word, start=start, end=end)
