"""Downloads and conversions, in a cache of their own, on tiny models with random weights."""

import json
import os
import pickle
import subprocess
import sys

import numpy as np
import pytest
from support.mock_server import Fail, MockServer

from vidence.base.errors import ModelError
from vidence.base.settings import Settings
from vidence.models import building, conversion, hub
from vidence.models.fast import convert
from vidence.models.fast.checkpoint import read_state
from vidence.models.fast.encoders import Session
from vidence.models.fast.graph import Graph
from vidence.models.speaker_embedder import SpeakerEmbedder


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(hub, "_cache", lambda: tmp_path / "cache")


@pytest.fixture
def doubler(tmp_path, monkeypatch):
    """Converts a model, and gives the folder. The conversion is a copy, which spares it the imports."""
    (tmp_path / "source").mkdir()
    graph = Graph()
    graph.save(graph.op("Mul", "x", np.full(64, 2.0)), tmp_path / "source" / "model.onnx")
    (tmp_path / "copying.py").write_text("import shutil\ndef copy(a, b): shutil.copy(a / 'model.onnx', b)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setattr(conversion, "has_torch", lambda: False)
    parts = {"copy": "copying:copy"}
    return lambda: conversion.converted(str(tmp_path / "source"), "copy", parts)


@pytest.mark.parametrize(
    "damage",
    [
        lambda file: file.write_bytes(file.read_bytes()[:50]),
        lambda file: file.write_bytes(file.read_bytes().replace(np.float32(2).tobytes(), bytes(4))),
        lambda file: file.unlink(),
        lambda file: file.with_name("seal.json").write_text("[1"),
        lambda file: file.with_name("seal.json").unlink(),  # as an earlier release left it
    ],
)
def test_a_damaged_conversion_is_made_again(doubler, damage):
    file = doubler() / "model.onnx"
    os.utime(file, (1, 1))  # as a copy of the cache has it
    assert (doubler() / "model.onnx").stat().st_mtime == 1
    damage(file)
    assert Session(doubler(), 1)(np.ones((1, 64))).sum() == 128 and file.stat().st_mtime > 1


def test_damage_that_leaves_the_stamp_alone_costs_one_run(doubler):
    file = doubler() / "model.onnx"
    status = file.stat()
    file.write_bytes(bytes(status.st_size))
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
    with pytest.raises(ModelError, match="damaged"):
        Session(doubler(), 1)
    assert Session(doubler(), 1)(np.ones((1, 64))).sum() == 128


@pytest.mark.parametrize("length", [0, 5, 40, 130])
def test_a_damaged_array_is_computed_again(tmp_path, length):
    (tmp_path / "config.json").write_text("{}")

    def remembered():
        return hub.remembered(str(tmp_path), "ones", lambda: np.ones(4, np.float32))

    remembered()
    os.truncate(next((tmp_path / "cache").glob("*.npy")), length)
    assert remembered().sum() == 4


def test_a_gated_model_names_the_licence_and_the_login(tmp_path):
    program = "import sys; from vidence.models.hub import fetch; fetch('maker/gated')"
    gated = Fail(401, headers={"X-Error-Code": "GatedRepo"})
    with MockServer(gated, pages={"*": gated}) as server:
        variables = {"HF_ENDPOINT": server.url, "HF_HOME": str(tmp_path), "HF_TOKEN": ""}
        ran = subprocess.run(
            [sys.executable, "-c", program], env=os.environ | variables, capture_output=True, text=True
        )
    assert "accept its licence" in ran.stderr and "hf auth login" in ran.stderr


@pytest.fixture
def smolvlm(tmp_path):
    """Its config.json, like SmolVLM2-2.2B's, leaves the number of heads to the class."""
    import torch
    import transformers

    torch.manual_seed(0)
    sizes = {"hidden_size": 192, "intermediate_size": 64, "num_hidden_layers": 2}
    config = transformers.SmolVLMConfig(
        vision_config=sizes | {"image_size": 64, "patch_size": 16},
        text_config=sizes | {"model_type": "llama", "num_attention_heads": 2, "vocab_size": 8},
        pad_token_id=0,
    )
    model = transformers.SmolVLMForConditionalGeneration(config)
    for name, weight in model.named_parameters():
        if "self_attn" in name and weight.ndim == 2:
            torch.nn.init.normal_(weight, std=0.12)  # so that attention matters, as it does after training
    model.save_pretrained(tmp_path)
    stated = json.loads((tmp_path / "config.json").read_text())
    assert stated["vision_config"].pop("num_attention_heads") == 16
    (tmp_path / "config.json").write_text(json.dumps(stated))
    return tmp_path


@pytest.mark.torch
def test_a_graph_takes_its_classs_defaults_and_is_kept_only_if_it_agrees_with_the_original(
    smolvlm, monkeypatch, capsys
):
    arguments = "vidence.models.fast.convert:viewer_tower", str(smolvlm), str(smolvlm), "--trial"
    assert building.main(*arguments) == 0
    assert Session(smolvlm, 1)(np.ones((16, 768))).shape == (4, 192)
    (smolvlm / "weights.bin").unlink()
    monkeypatch.setitem(convert.DEFAULTS["smolvlm"], "num_attention_heads", 12)
    assert building.main(*arguments) == building.EXPLAINED and "--precision float32" in capsys.readouterr().err


@pytest.mark.torch
def test_the_defaults_of_a_config_are_those_of_its_class():
    import transformers

    classes = {"siglip": ("SiglipVision", "SiglipText"), "smolvlm": ("SmolVLMVision",)}
    classes |= {"idefics3": ("Idefics3Vision",), "bert": ("Bert",)}
    for kind, defaults in convert.DEFAULTS.items():
        for name in classes[kind]:
            assert defaults.items() <= getattr(transformers, f"{name}Config")().to_dict().items()


@pytest.mark.torch
@pytest.mark.parametrize("is_archive", [True, False])
def test_a_checkpoint_reads_as_torch_wrote_it(tmp_path, is_archive):
    import torch

    numbers = torch.arange(24.0)
    state = {"plain": numbers, "view": numbers[4:].reshape(4, 5).T, "whole": torch.tensor([7, 8])}
    torch.save({"step": 3, "state": state}, tmp_path / "saved.pt", _use_new_zipfile_serialization=is_archive)
    read = read_state(tmp_path / "saved.pt", "state")
    assert {name: read[name].tolist() for name in read} == {name: state[name].tolist() for name in state}


def test_nothing_in_a_checkpoint_is_run(tmp_path):
    (tmp_path / "saved.pt").write_bytes(pickle.dumps(print))
    with pytest.raises(pickle.UnpicklingError, match="no weight"):
        read_state(tmp_path / "saved.pt", "state")


def test_weights_for_voices_that_cannot_be_fetched_name_the_way_out(tmp_path, monkeypatch):
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    monkeypatch.setitem(sys.modules, "resemblyzer", None)
    with pytest.raises(ModelError, match="VIDENCE_SPEAKER_EMBEDDER=none"):
        SpeakerEmbedder(Settings(home="unused")).voices([np.ones(16_000, np.float32)])
