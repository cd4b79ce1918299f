"""A chat model in this process: any vision-language model that transformers can run."""

import math
import threading
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from vidence.base.meter import Spend
from vidence.base.settings import Settings
from vidence.models.backend import Part, Reply, Request, Turn
from vidence.models.hardware import choose_chat_precision, choose_device, sole_use
from vidence.models.hub import describe, fetch, weights_among
from vidence.models.loading import Loaded

if TYPE_CHECKING:
    from vidence.models.runner import Runner


class LocalModel:
    """Cheap to make. The weights load on the first call, and calls take turns."""

    def __init__(self, name: str, settings: Settings) -> None:
        self.name, self._settings = name, settings
        self._lock = threading.Lock()
        self._runner = Loaded(self._load)

    @property
    def device(self) -> str:
        return choose_device(self._settings.device)

    @property
    def precision(self) -> str:
        return choose_chat_precision(self._settings, self.device, "" if self.device == "cpu" else self._model_type)

    @cached_property
    def _model_type(self) -> str:
        return str(describe(self.name).config.get("model_type"))

    @cached_property
    def parameters(self) -> int:
        """The hub has counted them, which spares a question that never looks at a picture the download."""
        from safetensors import safe_open

        if counted := describe(self.name).parameters:
            return counted
        folder = fetch(self.name)
        names = weights_among([file.name for file in folder.glob("*.safetensors")])
        files = [safe_open(folder / name, "np") for name in names]
        return sum(math.prod(file.get_slice(key).get_shape()) for file in files for key in file.keys())  # noqa: SIM118

    def _load(self) -> "Runner":
        from vidence.models.runner import Runner

        return Runner(self.name, self.device, self.precision, self._settings.threads)

    def complete(self, request: Request) -> Reply:
        with self._lock, sole_use(self.device):
            return self._runner().complete(request)

    def weigh(self, shared: Sequence[Part], turns: Sequence[Turn]) -> tuple[list[list[float]], Spend]:
        with self._lock, sole_use(self.device):
            return self._runner().weigh(shared, turns)
