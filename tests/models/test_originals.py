"""The converted default models, against what their makers' originals gave. `support/probes.py` records that."""

import numpy as np
import pytest
from support import probes

from vidence.base.settings import Settings
from vidence.models.pins import PINS
from vidence.models.recogniser import Recogniser

pytestmark = pytest.mark.models
SETTINGS = Settings(home="unused", device="cpu", precision="int8")
ORIGINALS = np.load(probes.RECORDED)
TOLERANCES = {"reranker": 1, "extractor": 0.5, "entailer": 0.05, "detector": 0.06, "viewer": 0.1, "whisper_decoder": 0}


def test_every_default_is_pinned_to_the_revision_that_was_recorded():
    defaults = {str(field.default).removeprefix("local:") for field in Settings.model_fields.values()}
    assert {name for name in defaults if name.count("/") == 1} == set(PINS)
    assert sorted(pin.revision for pin in PINS.values()) == ORIGINALS["revisions"].tolist()


@pytest.mark.parametrize("probe", probes.VECTORS)
def test_vectors_point_where_the_originals_do(probe):
    made, original = probe(SETTINGS), ORIGINALS[probe.__name__].astype(np.float32)
    cosines = (made * original).sum(-1) / np.linalg.norm(made, axis=-1) / np.linalg.norm(original, axis=-1)
    assert made.shape == original.shape and cosines.min() > 0.97


@pytest.mark.parametrize("probe", probes.NUMBERS)
def test_scores_are_the_originals(probe):
    assert np.array(probe(SETTINGS)) == pytest.approx(ORIGINALS[probe.__name__], abs=TOLERANCES[probe.__name__])


def test_ctranslate2_still_writes_half_of_max_length():
    """The recogniser doubles its limit for this. If it fails, the cap in pyproject.toml was raised too far."""
    whisper = Recogniser(SETTINGS)._whisper()
    tokenizer = whisper._tokenizer("en")
    prompt = [*tokenizer.sot_sequence, tokenizer.no_timestamps]
    [result] = whisper._model.generate(whisper.encode(probes.speech(), 6), [prompt], beam_size=1, max_length=10)
    assert len(result.sequences_ids[0]) == 5
