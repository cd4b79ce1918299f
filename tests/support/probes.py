"""What each default model makes of fixed inputs, through the product's own classes.

`python -m support.probes`, run in `tests/` with the torch extra, records what the makers' originals make of them.
"""

import sys
from dataclasses import astuple
from pathlib import Path

import numpy as np

from vidence.base.settings import Settings
from vidence.base.types import Frame
from vidence.models import hub
from vidence.models.backend import Turn
from vidence.models.detector import Detector
from vidence.models.embedders import PictureEmbedder, TextEmbedder
from vidence.models.local import LocalModel
from vidence.models.pins import PINS
from vidence.models.recogniser import Recogniser
from vidence.models.speaker_embedder import SpeakerEmbedder
from vidence.models.specialists import Entailer, Extractor, Reranker, TokenEncoder

RECORDED = Path(__file__).parents[1] / "fixtures" / "originals.npz"
SENTENCES = ["Who won the contract?", "Der Lieferwagen hält am Tor.", "회의는 목요일입니다"]
PASSAGES = ["After a long night the contract went to Northwind, not Contoso.", "Lunch is at noon in the garden."]
EVERY_NTH_FRAME = 25


def _picture(time):
    from demo.sample import footage

    return footage(time)


def speech():
    from demo.sample import SPOKEN, say

    return say(SPOKEN)


def pictures(settings):
    return PictureEmbedder(settings).pictures([_picture(1), _picture(17)])


def phrases(settings):
    embedder = PictureEmbedder(settings)
    return np.stack([embedder.phrase(text) for text in ("an astronaut", "eine rote Tasse")])


def sentences(settings):
    return TextEmbedder(settings).sentences(SENTENCES)


def tokens(settings):
    return TokenEncoder()(SENTENCES[0])[1]


def reranker(settings):
    model = Reranker(settings.reranker, settings)
    return [model.odds(SENTENCES[0], passage) for passage in PASSAGES]


def extractor(settings):
    excerpt = Extractor(settings.extractor, settings).answer(SENTENCES[0], PASSAGES[0])
    return [excerpt.start, excerpt.end, excerpt.odds / 4]


def entailer(settings):
    model = Entailer(settings.entailer, settings)
    judged = [model.judge(PASSAGES[0], f"{name} won the contract.") for name in ("Northwind", "Contoso")]
    return [(one.follows, one.contradicted) for one in judged]


def detector(settings):
    [found] = Detector(settings).detect([_picture(17)])
    return astuple(next(one.region for one in found if one.label == "person"))


def viewer(settings):
    turns = [
        Turn("What colour is the suit? Answer in one word.", (" Orange", " Green", " White")),
        Turn("Is there a cat? Answer yes or no.", (" Yes", " No")),
    ]
    weighed, _ = LocalModel(settings.model.removeprefix("local:"), settings).weigh([Frame(0, _picture(17))], turns)
    return np.concatenate([np.exp(odds - np.logaddexp.reduce(odds)) for odds in weighed])


def whisper_encoder(settings):
    return np.array(Recogniser(settings)._whisper().encode(speech(), 30))[0, :150:EVERY_NTH_FRAME]


def whisper_decoder(settings):
    whisper = Recogniser(settings)._whisper()
    return whisper.decode(whisper.encode(speech(), 30), "en", 3).tokens


def voices(settings):
    return SpeakerEmbedder(settings).voices([speech()[:24_000]])


VECTORS = (pictures, phrases, sentences, tokens, whisper_encoder, voices)
NUMBERS = (reranker, extractor, entailer, detector, viewer, whisper_decoder)


def _originals(settings):
    """For the models that the product runs only as graphs."""
    import torch
    import transformers

    from vidence.models import pretrained, speaker_embedder

    tokenizer, model = pretrained.load(settings.text_embedder, "AutoModel", "cpu", "float32")
    states = model(**tokenizer(SENTENCES[0], return_tensors="pt"), output_hidden_states=True).hidden_states
    yield tokens, torch.cat([states[layer][0] for layer in (6, 9, 12)], -1)
    yield sentences, pretrained.SentenceEncoder(settings.text_embedder, "cpu", 128)(SENTENCES)

    folder = hub.fetch(settings.listener)
    model = transformers.WhisperForConditionalGeneration.from_pretrained(folder)
    features = transformers.WhisperFeatureExtractor.from_pretrained(folder)(speech(), sampling_rate=16_000)
    features = torch.tensor(np.array(features.input_features))
    yield whisper_encoder, model.model.encoder(features).last_hidden_state[0, :150:EVERY_NTH_FRAME]
    written = model.generate(features, language="en", num_beams=4)[0]
    yield whisper_decoder, written[written < model.config.eos_token_id]

    speaker_embedder._download(folder := settings.home / "resemblyzer")
    state = torch.load(folder / "pretrained.pt", map_location="cpu", weights_only=True)["model_state"]
    model = torch.nn.ModuleDict({"lstm": torch.nn.LSTM(40, 256, 3), "linear": torch.nn.Linear(256, 256)})
    model.load_state_dict({name: weight for name, weight in state.items() if "similarity" not in name})
    (embedder := SpeakerEmbedder(settings))._load()
    yield voices, model.linear(model.lstm(torch.tensor(embedder._spectrum(speech()[:24_000])))[0][-1:]).relu()


def record(home):
    import torch

    settings = Settings(home=home, device="cpu", precision="float32")
    with torch.inference_mode():
        made = dict(_originals(settings))
    made |= {probe: probe(settings) for probe in (*VECTORS, *NUMBERS) if probe not in made}
    arrays = {probe.__name__: np.asarray(made[probe], np.float16 if probe in VECTORS else np.float32) for probe in made}
    np.savez_compressed(RECORDED, revisions=sorted(pin.revision for pin in PINS.values()), **arrays)


if __name__ == "__main__":
    import tempfile

    sys.path.insert(0, str(Path(__file__).parents[2]))
    with tempfile.TemporaryDirectory() as scratch:
        record(Path(scratch))
