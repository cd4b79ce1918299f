"""The layers of the index."""

from vidence.base.settings import Settings
from vidence.index import objects, pictures, screen_text, speech, voices
from vidence.index.kind import LayerKind
from vidence.media import Media
from vidence.store.layers import Stage

# No file needs captions: `index --captions` makes them, with a chat model.
_CAPTIONS = LayerKind("captions", source="picture", holds="lines", recipe=lambda media, settings: None)
LAYERS: dict[Stage, LayerKind] = {
    layer.stage: layer
    for layer in (pictures.LAYER, speech.LAYER, voices.LAYER, screen_text.LAYER, _CAPTIONS, objects.LAYER)
}


def recipes(media: Media, settings: Settings) -> dict[Stage, str]:
    """The layers that a file needs."""
    needed = {stage: recipe for stage, layer in LAYERS.items() if (recipe := layer.recipe(media, settings))}
    heard = f" tracks {media.named_tracks}" if media.named_tracks else ""
    return {stage: recipe + heard if LAYERS[stage].source == "speech" else recipe for stage, recipe in needed.items()}
