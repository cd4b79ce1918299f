"""Look once at each video that a store of an earlier format holds, and drop only the layers that were made wrongly."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from vidence.base.errors import InputError, StoreError
from vidence.base.meter import Meter
from vidence.index.screen_text.unread import was_unread
from vidence.media import Media, chunks, embedded_subtitles, probe
from vidence.media.sound import excerpts, is_lost_in_downmix
from vidence.models.text_reader import TextReader
from vidence.spans import Span, subtract
from vidence.store.catalog import Video
from vidence.store.database import Store
from vidence.store.layers import Layer, Layers, Rows, Stage
from vidence.store.records import adapter
from vidence.store.vectors import TimedVectors

_CHUNK_SECONDS = 60.0  # in format 1
_SAMPLE_SECONDS = 600.0


def reviewed(video: Video, store: Store, layers: Layers, reader: TextReader, meter: Meter) -> Video:
    """The video as today's probe sees it. One that is out of reach keeps its index, and waits."""
    if video.missing or not (rows := store.read("SELECT format FROM unreviewed WHERE video = ?", video.id)):
        return video
    meter.raise_if_stopped()
    if rows[0][0] == 1:
        return _from_format_1(video, store, layers, reader)
    with suppress(InputError, StoreError):  # a read-only library is searched as it is
        store.require_writable()
        wrong = _missed_in_format_2(video.media, layers.of(video.id), layers, reader)
        video.require_unchanged()
        with store.writing() as db:
            if db.execute("DELETE FROM unreviewed WHERE video = ?", (video.id,)).rowcount:  # or another run has
                db.executemany("DELETE FROM layers WHERE id = ?", [(number,) for number in wrong])
    return video


def _missed_in_format_2(
    media: Media, held: dict[tuple[Stage, str], Layer], layers: Layers, reader: TextReader
) -> list[int]:
    """Speech that was heard from a mix of several people's channels, and screen text in another script."""
    from vidence.index.speech.channels import has_voices_apart

    speech = {recipe: layer for (stage, recipe), layer in held.items() if stage == "speech"}
    heard = [layer.id for recipe, layer in speech.items() if not recipe.startswith("subtitles ")]
    read = [layer.id for (stage, recipe), layer in held.items() if stage == "screen_text" and " default " in recipe]
    said = " ".join(cue.text for layer in speech.values() for cue in layers.cues(layer, Span(0, _SAMPLE_SECONDS)))
    wrong = heard if heard and has_voices_apart(media) else []
    return wrong + read if read and reader.chooses and was_unread(reader, media, said) else wrong


def _from_format_1(video: Video, store: Store, layers: Layers, reader: TextReader) -> Video:
    with suppress(InputError):
        media = replace(probe(video.path), recorded_at=video.media.recorded_at)
        held = layers.of(video.id)
        is_longer = _was_cut_short(media, held)
        wrong = [layer.id for key, layer in held.items() if _is_wrong(media, *key, layer, layers, is_longer)]
        wrong += _missed_in_format_2(media, held, layers, reader)
        video.require_unchanged()
        for (stage, recipe), layer in held.items():
            if recipe.startswith("subtitles ") and layer.id not in wrong:  # it holds every cue, however late
                for rest in subtract(Span(0, media.duration), layer.done):
                    layers.commit(video.id, rest, [(stage, recipe, Rows(TimedVectors.empty()))])
        record = adapter(Media).dump_json(replace(media, path=Path())).decode()
        with store.writing() as db:
            if db.execute("DELETE FROM unreviewed WHERE video = ?", (video.id,)).rowcount:  # or another run has
                db.executemany("DELETE FROM layers WHERE id = ?", [(number,) for number in wrong])
                db.execute(
                    "UPDATE files SET media = json_set(?, '$.recorded_at', json_extract(media, '$.recorded_at'))"
                    " WHERE video = ?",
                    (record, video.id),
                )
        return replace(video, media=media)
    return video


def _was_cut_short(media: Media, held: dict[tuple[Stage, str], Layer]) -> bool:
    """A raw stream or a joined file was taken for a shorter one, so its last chunk ends in the wrong place."""
    ends = {round(span.end, 3) for span in chunks(media, _CHUNK_SECONDS)}
    made = [layer for (stage, _), layer in held.items() if stage != "captions"]
    return any(round(span.end, 3) not in ends for layer in made for span in layer.done)


def _is_wrong(media: Media, stage: Stage, recipe: str, layer: Layer, layers: Layers, is_longer: bool) -> bool:
    from vidence.index.screen_text.detail import has_small_text

    if recipe.startswith("subtitles inside "):
        stored = layers.cues(layer, Span(-1, media.duration))
        return set(stored) != {cue for cue in embedded_subtitles(media) if cue.start < media.duration}
    if recipe.startswith("subtitles "):
        return False  # its recipe is a hash of the cues, and they are read again on each use
    if is_longer:
        return True
    if stage == "speech":
        channels = sum(track.channels for track in media.heard)
        spans = excerpts(media, 8 if channels == 2 else 32) if channels > 1 else []
        return len(media.heard) > 1 or any(is_lost_in_downmix(media, span) for span in spans)
    return stage == "screen_text" and has_small_text(media)
