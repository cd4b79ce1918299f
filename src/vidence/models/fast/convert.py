"""Build the graphs from a model's safetensors. Each public function is run once by `conversion.converted`."""

import json
import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from vidence.models.fast.graph import Array, Graph
from vidence.models.fast.merging import MergedTokens
from vidence.models.fast.weights import Weights, rotation

# A config.json leaves out what its class in transformers has by default.
_USUAL = {"num_hidden_layers": 12, "num_attention_heads": 12, "layer_norm_eps": 1e-6}
DEFAULTS: dict[str, dict[str, Any]] = {
    "siglip": _USUAL,
    "smolvlm": _USUAL | {"num_attention_heads": 16},
    "idefics3": _USUAL | {"num_attention_heads": 16},
    "bert": _USUAL | {"layer_norm_eps": 1e-12},
}
# The percentage of tokens that is merged away in each of the first layers. Chosen by hand.
_WHISPER_MERGES = (25, 20)
_IN_WHISPER = {"encoder.": "", "layer_norm1": "self_attn_layer_norm", "layer_norm2": "final_layer_norm", "mlp.": ""}


def _config(folder: Path, part: str = "") -> dict[str, Any]:
    config = json.loads((folder / "config.json").read_bytes())
    return DEFAULTS[config["model_type"]] | dict(config.get(part, {}) if part else config)


def _encoder(
    graph: Graph,
    x: str,
    weights: Weights,
    config: dict[str, Any],
    last_norm: str,
    merges: Sequence[int] = (),
    exact_layers: int = 1,
) -> str:
    """SigLIP's stack of layers in int8.

    A few channels are hundreds of times larger than the rest, which ruins plain int8. Rotating the residual
    stream spreads them over all channels. The rotation folds into the weights, so it costs nothing to run and
    needs no calibration pictures. The first layer stays exact, since it alone would cost SigLIP 2% of cosine.
    """
    heads, epsilon = config["num_attention_heads"], config["layer_norm_eps"]
    width = len(weights[f"{last_norm}.weight"])
    turn, ones, zeros = rotation(width), np.ones(width), np.zeros(width)
    turn_heads = np.kron(np.eye(heads, dtype=np.float32), rotation(width // heads))

    def reading(layer: str, norm: str) -> tuple[Array, Array]:
        (weight, bias), (gain, shift) = weights.pair(layer), weights.pair(norm)
        return (weight * gain) @ turn, bias + weight @ shift

    x, tokens = graph.op("MatMul", x, turn), MergedTokens(graph)
    for number in range(config["num_hidden_layers"]):
        at = f"encoder.layers.{number}"
        linear = graph.linear if number < exact_layers else graph.int8_linear
        normed = graph.layer_norm(x, ones, zeros, epsilon)
        query, key, value = (reading(f"{at}.self_attn.{part}_proj", f"{at}.layer_norm1") for part in "qkv")
        value = turn_heads.T @ value[0], value[1] @ turn_heads
        projected = [linear(normed, *layer) for layer in (query, key, value)]
        attended = graph.op("MultiHeadAttention", *projected, *tokens.attention_bias, num_heads=heads)
        weight, bias = weights.pair(f"{at}.self_attn.out_proj")
        x = graph.op("Add", x, linear(attended, turn.T @ weight @ turn_heads, bias @ turn))
        if number < len(merges):
            x = tokens.merge(x, projected[1], merges[number])

        normed = graph.layer_norm(x, ones, zeros, epsilon)
        hidden = graph.op("FastGelu", linear(normed, *reading(f"{at}.mlp.fc1", f"{at}.layer_norm2")))
        weight, bias = weights.pair(f"{at}.mlp.fc2")
        # No rotation passes through the activation, so each token is scaled by its own peak.
        peak = graph.op("Add", graph.op("ReduceMax", hidden, np.array([-1])), np.array([0.2]))
        change = graph.op("Mul", linear(graph.op("Div", hidden, peak), turn.T @ weight), peak)
        x = graph.op("Add", x, graph.op("Add", change, bias @ turn))
    return tokens.spread(graph.layer_norm(graph.op("MatMul", x, turn.T), *weights.pair(last_norm), epsilon))


def _patch_encoder(graph: Graph, weights: Weights, config: dict[str, Any]) -> str:
    weight, bias = weights.pair("embeddings.patch_embedding")
    x = graph.linear("x", weight.reshape(len(weight), -1), bias + weights["embeddings.position_embedding.weight"])
    return _encoder(graph, x, weights, config, "post_layernorm")


def siglip_pictures(source: Path, target: Path) -> None:
    """Flattened patches to one vector."""
    graph, weights, config = Graph(), Weights(source, "vision_model."), _config(source, "vision_config")
    x = _patch_encoder(graph, weights, config)
    query, key, value = zip(
        *(np.split(weights[f"head.attention.in_proj_{part}"], 3) for part in ("weight", "bias")), strict=True
    )
    probe = weights["head.probe"] @ query[0].T + query[1]
    keys, values = graph.linear(x, *key), graph.linear(x, *value)
    x = graph.op("MultiHeadAttention", probe, keys, values, num_heads=config["num_attention_heads"])
    x = graph.linear(x, *weights.pair("head.attention.out_proj"))
    normed = graph.layer_norm(x, *weights.pair("head.layernorm"), config["layer_norm_eps"])
    hidden = graph.op("FastGelu", graph.linear(normed, *weights.pair("head.mlp.fc1")))
    graph.save(graph.op("Add", x, graph.linear(hidden, *weights.pair("head.mlp.fc2"))), target / "model.onnx")


def siglip_phrases(source: Path, target: Path) -> None:
    """Token embeddings to one vector."""
    graph, weights, config = Graph(), Weights(source, "text_model."), _config(source, "text_config")
    x = graph.op("Add", "x", weights["embeddings.position_embedding.weight"])
    x = _encoder(graph, x, weights, config, "final_layer_norm")
    last = graph.op("Gather", x, np.array([-1]), axis=1)
    graph.save(graph.linear(last, *weights.pair("head")), target / "model.onnx")


def viewer_tower(source: Path, target: Path) -> None:
    """SmolVLM's vision layers: flattened patches to a token for each square block of them."""
    graph, weights, config = Graph(), Weights(source, "model.vision_model."), _config(source, "vision_config")
    patches, width = weights["embeddings.position_embedding.weight"].shape
    block = _config(source)["scale_factor"]
    across = math.isqrt(patches) // block
    x = graph.op("Reshape", _patch_encoder(graph, weights, config), np.array([across, block, across, -1]))
    x = graph.op("Reshape", graph.op("Transpose", x, perm=[0, 2, 1, 3]), np.array([1, -1, block * block * width]))
    connector = Weights(source, "model.")["connector.modality_projection.proj.weight"]
    graph.save(graph.linear(x, connector), target / "model.onnx")


class _WhisperAsSiglip(Weights):
    """The two have the same layers under other names, except that Whisper's keys have no bias."""

    def __getitem__(self, name: str) -> Array:
        name = re.sub("|".join(map(re.escape, _IN_WHISPER)), lambda part: _IN_WHISPER[part[0]], name)
        if name.endswith("k_proj.bias"):
            return np.zeros_like(self[name.replace("k_proj", "q_proj")])
        return super().__getitem__(name)


def merging_whisper_encoder(source: Path, target: Path) -> None:
    """A spectrogram to a feature for each two of its columns."""
    graph, weights, x = Graph(), _WhisperAsSiglip(source, "model.encoder."), "x"
    stated = json.loads((source / "config.json").read_bytes())
    sizes = {"num_hidden_layers": stated["encoder_layers"], "num_attention_heads": stated["encoder_attention_heads"]}
    for name, stride in (("conv1", 1), ("conv2", 2)):
        x = graph.op("Gelu", graph.op("Conv", x, *weights.pair(name), pads=[1, 1], strides=[stride]))
    places = graph.op("Slice", weights["embed_positions.weight"], np.array([0]), graph.op("Shape", x, start=2))
    x = graph.op("Add", graph.op("Transpose", x, perm=[0, 2, 1]), places)
    x = _encoder(graph, x, weights, sizes | {"layer_norm_eps": 1e-5}, "layer_norm", _WHISPER_MERGES, exact_layers=0)
    graph.save(x, target / "model.onnx")


def bert(source: Path, target: Path) -> None:
    """Token embeddings to token features. It is small enough to stay in float32."""
    graph, weights, config = Graph(), Weights(source, ""), _config(source)

    def add_and_norm(x: str, change: str, at: str) -> str:
        total = graph.op("Add", x, graph.linear(change, *weights.pair(f"{at}.dense")))
        return graph.layer_norm(total, *weights.pair(f"{at}.LayerNorm"), config["layer_norm_eps"])

    positions = weights["embeddings.position_embeddings.weight"] + weights["embeddings.token_type_embeddings.weight"][0]
    used = graph.op("Slice", positions, np.array([0]), graph.op("Shape", "x", start=1, end=2))
    x = graph.layer_norm(graph.op("Add", "x", used), *weights.pair("embeddings.LayerNorm"), config["layer_norm_eps"])
    for number in range(config["num_hidden_layers"]):
        at = f"encoder.layer.{number}"
        projected = [
            graph.linear(x, *weights.pair(f"{at}.attention.self.{part}")) for part in ("query", "key", "value")
        ]
        attended = graph.op("MultiHeadAttention", *projected, num_heads=config["num_attention_heads"])
        x = add_and_norm(x, attended, f"{at}.attention.output")
        hidden = graph.op("Gelu", graph.linear(x, *weights.pair(f"{at}.intermediate.dense")))
        x = add_and_norm(x, hidden, f"{at}.output")
    graph.save(x, target / "model.onnx")
