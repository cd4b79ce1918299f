"""Writing on screen that went unread: saying so, and reading it once that can be done."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from vidence.base.errors import StoreError
from vidence.base.times import format_span
from vidence.media import Media, scan
from vidence.models.script_readers import SCRIPTS, share_in_script
from vidence.models.text_reader import TextReader
from vidence.spans import Span, merge
from vidence.store.catalog import Video
from vidence.store.database import Store
from vidence.store.layers import Layers, UnreadText

_LISTED, _SAMPLES = 5, 12


def why_unread(texts: Sequence[UnreadText]) -> str:
    spans = merge((Span(text.start, text.end) for text in texts), gap=1)
    listed = ", ".join(format_span(span.start, span.end) for span in spans[:_LISTED])
    if len(spans) > _LISTED:
        listed += " and more"
    if any(text.unfetched for text in texts):
        cause = "the recognisers for other scripts could not be downloaded. It is read once they can be"
    else:
        cause = "no recogniser could make it out. If it is in another script, name one for that with --ocr"
    return f"screen text at {listed} went unread, since {cause}"


def read_again_if_fetched(video: Video, store: Store, layers: Layers, reader: TextReader) -> None:
    """Chunks that waited for a recogniser are searched as they are until they have been made again."""
    for layer in layers.of(video.id).values() if reader.chooses and not video.missing else ():
        for script in filter(reader.has, {text.unfetched for text in layer.unread_text if text.unfetched}):
            with suppress(StoreError), store.writing() as db:
                waiting = "SELECT layer, start FROM chunks WHERE layer = ? AND instr(unreadable, ?)"
                db.execute(f"INSERT OR IGNORE INTO outgrown {waiting}", (layer.id, script))


def was_unread(reader: TextReader, media: Media, said: str) -> bool:
    """Whether a few frames show such writing. They are looked at only if the speech is in another script too."""
    from vidence.index.screen_text.detail import USUAL_SIDE
    from vidence.index.screen_text.scripts import doubt_of

    if sum(share_in_script(said, script) for script in SCRIPTS) < 0.3:
        return False
    for time in Span(0, media.duration).spread(min(_SAMPLES, 2 + int(media.duration / 20))):
        for glimpse in scan(media, Span(time, time + 0.01), 1, []):
            pixels = np.asarray(glimpse.image(USUAL_SIDE))
            doubts = (doubt_of(pixels, outline, reader.read(pixels, outline)) for outline in reader.find(pixels))
            if any(doubt and doubt.is_unread for doubt in doubts):
                return True
    return False
