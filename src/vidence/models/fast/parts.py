"""What each kind of model is converted into. A builder is named and not imported, since it runs only once."""

from vidence.models.conversion import TABLES, Parts

TOKENIZER = "tokenizer-1"


def _parts(builders: dict[str, str]) -> Parts:
    return {part: f"{__package__}.{builder}" for part, builder in builders.items()}


_WORDS = {TABLES: "weights:keep_tables", TOKENIZER: "tokenizer_files:split"}

SIGLIP = _parts({"pictures-2": "convert:siglip_pictures", "phrases-2": "convert:siglip_phrases"} | _WORDS)
BERT = _parts({"sentences-2": "convert:bert", "tokens-2": "text_graph:token_encoder"} | _WORDS)
PAIRS = _parts({"pairs-2": "text_graph:pair_encoder"} | _WORDS)
VIEWER = _parts(
    {"tower-2": "convert:viewer_tower", "decoder-2": "decoder_graph:viewer_decoder", TABLES: "weights:keep_tables"}
)
WHISPER = _parts({"ctranslate2": "whisper:whisper"})
DETECTOR = _parts({"detector-2": "detr_graph:detr"})

# A short cut that has been measured on the default model, and on no other.
DEFAULT_WHISPER = {**WHISPER, **_parts({"merging-encoder-1": "convert:merging_whisper_encoder"})}
