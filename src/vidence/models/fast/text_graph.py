"""Build the int8 graph of a text encoder, BERT, RoBERTa or DeBERTa, with any head that it has."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from vidence.models.fast.graph import Array, Graph
from vidence.models.fast.mixing import mixed_linears
from vidence.models.fast.text import PREFIXES
from vidence.models.fast.weights import Weights


def token_encoder(source: Path, target: Path) -> None:
    """From token embeddings to each token's features half, three quarters and all of the way through the layers."""
    graph = Graph()
    states = _states(graph, Weights(source, ""), json.loads((source / "config.json").read_bytes()))
    joined = graph.op("Concat", *(states[len(states) * quarter // 4 - 1] for quarter in (2, 3, 4)), axis=-1)
    graph.save(joined, target / "model.onnx")


def pair_encoder(source: Path, target: Path) -> None:
    """From token embeddings to the logits of each label or, for a reader, of each token's starting and ending."""
    config = json.loads((source / "config.json").read_bytes())
    kind = config["model_type"]
    graph, top = Graph(), Weights(source, "")
    x = _states(graph, Weights(source, PREFIXES[kind]), config)[-1]
    if config["architectures"][0].endswith("QuestionAnswering"):
        x = graph.linear(x, *top.pair("qa_outputs"))
    else:
        pooler, activation, classifier = {
            "bert": ("bert.pooler.dense", "Tanh", "classifier"),
            "deberta-v2": ("pooler.dense", "Gelu", "classifier"),
        }.get(kind, ("classifier.dense", "Tanh", "classifier.out_proj"))
        pooled = graph.op(activation, graph.linear(graph.op("Gather", x, np.array([0]), axis=1), *top.pair(pooler)))
        x = graph.linear(pooled, *top.pair(classifier))
    inputs = {"x": np.float32, "distances": np.int64} if kind == "deberta-v2" else {"x": np.float32}
    graph.save_several(inputs, [x], target / "model.onnx")


def _states(graph: Graph, weights: Weights, config: dict[str, Any]) -> list[str]:
    def normed(x: str, name: str) -> str:
        return graph.layer_norm(x, *weights.pair(f"{name}.LayerNorm"), config.get("layer_norm_eps", 1e-12))

    def linears(x: str, *names: str) -> list[str]:
        results = mixed_linears(graph, x, *(weights[f"{name}.weight"] for name in names))
        return [graph.op("Add", y, weights[f"{name}.bias"]) for y, name in zip(results, names, strict=True)]

    def add_and_norm(x: str, change: str, at: str) -> str:
        return normed(graph.op("Add", x, *linears(change, f"{at}.dense")), at)

    x, relative = normed("x", "embeddings"), config["model_type"] == "deberta-v2"
    states = []
    for number in range(config["num_hidden_layers"]):
        at = f"encoder.layer.{number}"
        names = [f"{at}.attention.self.{part}{'_proj' if relative else ''}" for part in ("query", "key", "value")]
        projected = linears(x, *names)
        if relative:
            attended = _by_distance(graph, projected, [weights.pair(n) for n in names[:2]], weights, config)
        else:
            attended = graph.op("MultiHeadAttention", *projected, num_heads=config["num_attention_heads"])
        x = add_and_norm(x, attended, f"{at}.attention.output")
        x = add_and_norm(x, graph.op("Gelu", *linears(x, f"{at}.intermediate.dense")), f"{at}.output")
        states.append(x)
    return states


def _by_distance(
    graph: Graph, projected: list[str], layers: list[tuple[Array, Array]], weights: Weights, config: dict[str, Any]
) -> str:
    """DeBERTa's attention, in which each query and key also meets the other's distance from it."""
    heads, table = config["num_attention_heads"], weights["encoder.rel_embeddings.weight"]
    gain, bias = weights.pair("encoder.LayerNorm")
    centred = table - table.mean(axis=1, keepdims=True)
    table = centred / np.sqrt(centred.var(axis=1, keepdims=True) + config["layer_norm_eps"]) * gain + bias
    size = table.shape[1] // heads
    as_query, as_key = ((table @ w.T + b).reshape(-1, heads, size).transpose(1, 2, 0) for w, b in layers)
    query, key, value = (
        graph.op("Transpose", graph.op("Reshape", x, np.array([-1, heads, size])), perm=[1, 0, 2]) for x in projected
    )

    def flipped(x: str) -> str:
        return graph.op("Transpose", x, perm=[0, 2, 1])

    scores = graph.op(
        "Sum",
        graph.op("MatMul", query, flipped(key)),
        graph.op("GatherElements", graph.op("MatMul", query, as_key), "distances", axis=2),
        flipped(graph.op("GatherElements", graph.op("MatMul", key, as_query), flipped("distances"), axis=2)),
    )
    shares = graph.op("Softmax", graph.op("Mul", scores, np.array([(3 * size) ** -0.5])), axis=-1)
    attended = graph.op("Transpose", graph.op("MatMul", shares, value), perm=[1, 0, 2])
    return graph.op("Reshape", attended, np.array([1, -1, heads * size]))
