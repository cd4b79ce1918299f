"""What a call takes in tokens and dollars. Prices are those that genai-prices ships; none is fetched."""

import math
from collections.abc import Iterable

from vidence.models.backend import Part
from vidence.models.specs import Spec

TYPICAL_FRAME, LARGEST_FRAME = (768, 432), (1568, 1568)


def text_tokens(text: str) -> int:
    """A little above what tokenizers give: a token for three bytes, or for one Korean or Chinese letter."""
    return math.ceil(len(text.encode(errors="replace")) / 3)


def frame_tokens(spec: Spec, size: tuple[int, int] = TYPICAL_FRAME) -> int:
    width, height = size
    if spec.provider == "google":
        return 1120
    if spec.provider in ("openai", "azure") and not spec.own_server:
        return 85 + 170 * min(math.ceil(width / 512) * math.ceil(height / 512), 6)
    return min(math.ceil(width / 28) * math.ceil(height / 28), 1568)


def input_tokens(spec: Spec, parts: Iterable[Part]) -> int:
    return sum(text_tokens(part) if isinstance(part, str) else frame_tokens(spec, part.image.size) for part in parts)


def price_usd(spec: Spec, input_tokens: int, output_tokens: int) -> float | None:
    """None for a model with no known price."""
    if spec.provider in ("local", "ollama"):
        return 0.0
    import genai_prices

    usage = genai_prices.Usage(input_tokens=input_tokens, output_tokens=output_tokens)
    try:
        return float(genai_prices.calc_price(usage, spec.name, provider_id=spec.provider).total_price)
    except LookupError:
        return None
