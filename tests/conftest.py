"""The real small models take most of the tests' time, so a run loads each once and gives it each input once."""

import hashlib
import os
import pickle

import pytest

from vidence.models.fast import encoders
from vidence.models.hardware import has_torch

LARGEST_KEPT = 2 << 20  # bytes


def pytest_configure():
    os.environ["VIDENCE_SERVERS"] = "none"  # no test may reach a server that it did not start


def pytest_runtest_setup(item):
    if item.get_closest_marker("torch") and not has_torch():
        pytest.skip("needs the torch extra")


@pytest.fixture(scope="session", autouse=True)
def shared_models(tmp_path_factory, worker_id):
    base = tmp_path_factory.getbasetemp()
    (kept := (base if worker_id == "master" else base.parent) / "outputs").mkdir(exist_ok=True)
    load, run, loaded = encoders.Session.__init__, encoders.Session.run, {}

    def load_once(self, folder, *rest, **named):
        if folder.is_relative_to(base):  # a test's own graph, which it may go on to damage
            return load(self, folder, *rest, **named)
        if folder not in loaded:
            load(self, folder, *rest, **named)
            loaded[folder] = vars(self) | {"graph": folder.name}
        return vars(self).update(loaded[folder])

    def run_once(self, **inputs):
        if "graph" not in vars(self) or len(inputs) > 2:  # a decoder's inputs are large, and seldom come again
            return run(self, **inputs)
        given = [self.graph, *((name, array.shape, array.tobytes()) for name, array in inputs.items())]
        if (file := kept / hashlib.sha256(pickle.dumps(given)).hexdigest()).exists():
            return pickle.loads(file.read_bytes())
        outputs = run(self, **inputs)
        if sum(array.nbytes for array in outputs) < LARGEST_KEPT:
            (unfinished := file.with_suffix(f".{os.getpid()}.{id(outputs)}")).write_bytes(pickle.dumps(outputs))
            unfinished.replace(file)
        return outputs

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(encoders.Session, "__init__", load_once)
        patch.setattr(encoders.Session, "run", run_once)
        yield
