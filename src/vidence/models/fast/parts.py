"""What each kind of model is converted into. A builder is named and not imported, since it runs only once."""

from vidence.models.conversion import TABLES, Parts

TOKENIZER = "tokenizer-1"


def _parts(builders: dict[str, str]) -> Parts:
    return {part: f"{__package__}.{builder}" for part, builder in builders.items()}


_WORDS = {TABLES: "weights:keep_tables", TOKENIZER: "tokenizer_files:split"}
_VIEWER = {"decoder-2": "decoder_graph:viewer_decoder", TABLES: "weights:keep_tables"}

SIGLIP = _parts({"pictures-2": "convert:siglip_pictures", "phrases-2": "convert:siglip_phrases"} | _WORDS)
BERT = _parts({"sentences-2": "convert:bert", "tokens-2": "text_graph:token_encoder"} | _WORDS)
PAIRS = _parts({"pairs-2": "text_graph:pair_encoder"} | _WORDS)
VIEWER = _parts({"tower-2": "convert:viewer_tower"} | _VIEWER)
WHISPER = _parts({"ctranslate2": "whisper:whisper"})
DETECTOR = _parts({"detector-2": "detr_graph:detr"})

# Short cuts that have been measured on the default models, and on no other.
DEFAULT_VIEWER = _parts({"merging-tower-1": "convert:merging_viewer_tower"} | _VIEWER)
DEFAULT_WHISPER = {**WHISPER, **_parts({"merging-encoder-1": "convert:merging_whisper_encoder"})}
