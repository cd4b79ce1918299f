"""A model that reads two texts together, as transformers runs it."""

import numpy as np
import torch
from numpy.typing import NDArray

from vidence.models import pretrained
from vidence.models.fast.tokenizer import Tokens


class PretrainedPairs:
    def __init__(self, name: str, head: str, device: str, length: int) -> None:
        tokenizer, self._model = pretrained.load(name, f"AutoModelFor{head}", device, "float32")
        self._tokenizer = tokenizer.backend_tokenizer
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(length)

    def __call__(self, *texts: str) -> tuple[Tokens, NDArray[np.float32]]:
        pair = Tokens.of(self._tokenizer.encode(*texts))
        inputs = {"input_ids": pair.ids}
        if getattr(self._model.config, "type_vocab_size", 0) > 1:
            inputs["token_type_ids"] = pair.type_ids
        with pretrained.running(self._model):
            result = self._model(
                **{name: torch.tensor([row], device=self._model.device) for name, row in inputs.items()}
            )
            logits = result.logits if "logits" in result else torch.cat([result.start_logits, result.end_logits]).T
            return pair, np.asarray(logits.cpu(), np.float32)
