"""DETR as a graph: its ResNet in int8 throughout, and its transformer with int8 weights."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import cv2
import numpy as np
import onnxruntime

from vidence.models.fast.graph import Array, Graph, rounded
from vidence.models.fast.weights import Weights

BACKBONE = "model.backbone.conv_encoder.model."
_BLOCKS = (3, 4, 6, 3)
_EPSILON = 1e-5
_MEAN, _SPREAD = np.array([0.485, 0.456, 0.406], np.float32), np.array([0.229, 0.224, 0.225], np.float32)
_HEADROOM = 1.1  # over the largest value met in calibration


def inputs(pixels: Array, width: int) -> dict[str, Array]:
    """What the graph takes for rows of RGB. `width` is the transformer's."""
    rows, columns = (-(-side // 32) for side in pixels.shape[:2])
    periods = 10_000 ** (np.arange(width // 4) * 4 / width)

    def waves(count: int) -> Array:
        angles = np.arange(1, count + 1)[:, None] / count * 2 * np.pi / periods
        return np.stack([np.sin(angles), np.cos(angles)], axis=-1).reshape(count, -1)

    places = np.concatenate([np.repeat(waves(rows), columns, axis=0), np.tile(waves(columns), (rows, 1))], axis=1)
    return {"x": _normalised(pixels), "places": places[None].astype(np.float32)}


def _normalised(pixels: Array) -> Array:
    return np.ascontiguousarray(((pixels / np.float32(255) - _MEAN) / _SPREAD).transpose(2, 0, 1)[None])


class _FloatLayers:
    """The ResNet's layers as they were trained. `taps` lists each result that int8 has to find a scale for."""

    def __init__(self, graph: Graph) -> None:
        self.graph, self.taps = graph, list[str]()

    def _tapped(self, x: str, relu: bool) -> str:
        self.taps.append(self.graph.op("Relu", x) if relu else x)
        return self.taps[-1]

    def start(self, x: str) -> str:
        return self._tapped(self.graph.op("Identity", x), False)

    def conv(self, x: str, weight: Array, bias: Array, stride: int, relu: bool) -> str:
        return self._tapped(self.graph.op("Conv", x, weight, bias, **_window(weight.shape[-1], stride)), relu)

    def pool(self, x: str) -> str:
        return self.graph.op("MaxPool", x, **_window(3, 2))

    def add(self, x: str, y: str) -> str:
        return self._tapped(self.graph.op("Add", x, y), True)


class _Int8Layers:
    """The same layers in the same order. A range that starts at zero does the work of a ReLU."""

    def __init__(self, graph: Graph, samples: list[Array]) -> None:
        self.graph, self._samples = graph, iter(samples)
        self.coding: dict[str, tuple[Array, Array]] = {}
        self._means: dict[str, Array] = {}

    def _coded(self, kind: str, *inputs: str | Array, after: tuple[Array, ...] = (), **attributes: Any) -> str:
        sample = next(self._samples)
        low, high = min(float(sample.min()), 0.0) * _HEADROOM, max(float(sample.max()), 1e-6) * _HEADROOM
        step = (high - low) / 255
        coding = np.array(step), np.array(round(-low / step), np.uint8)
        result = self.graph.op(kind, *inputs, *coding, *after, **attributes)
        self.coding[result], self._means[result] = coding, sample.mean(axis=(0, 2, 3))
        return result

    def start(self, x: str) -> str:
        return self._coded("QuantizeLinear", x)

    def conv(self, x: str, weight: Array, bias: Array, stride: int, relu: bool) -> str:
        whole, scale = rounded(weight)
        # Rounding shifts each output's mean, and the shifts would add up over fifty layers.
        bias = bias + (weight.sum(axis=(2, 3)) - whole.sum(axis=(2, 3)) * scale[:, None]) @ self._means[x]
        steps = np.round(bias / (scale * self.coding[x][0])).clip(-(2**30), 2**30).astype(np.int32)
        given = x, *self.coding[x], whole, scale, np.zeros(len(whole), np.int8)
        return self._coded("QLinearConv", *given, after=(steps,), **_window(weight.shape[-1], stride))

    def pool(self, x: str) -> str:
        result = self.graph.op("MaxPool", x, **_window(3, 2))
        self.coding[result], self._means[result] = self.coding[x], self._means[x]
        return result

    def add(self, x: str, y: str) -> str:
        return self._coded("QLinearAdd", x, *self.coding[x], y, *self.coding[y])


def _window(side: int, stride: int) -> dict[str, list[int]]:
    return {"kernel_shape": [side] * 2, "strides": [stride] * 2, "pads": [side // 2] * 4}


def _resnet(layers: _FloatLayers | _Int8Layers, weights: Weights) -> str:
    def conv(x: str, name: str, norm: str, stride: int = 1, relu: bool = True) -> str:
        gain, shift = weights.pair(norm)
        gain = gain / np.sqrt(weights[f"{norm}.running_var"] + _EPSILON)
        weight = weights[f"{name}.weight"] * gain[:, None, None, None]
        return layers.conv(x, weight, shift - gain * weights[f"{norm}.running_mean"], stride, relu)

    x = layers.pool(conv(layers.start("x"), "conv1", "bn1", 2))
    for stage, blocks in enumerate(_BLOCKS, 1):
        for block in range(blocks):
            at, stride = f"layer{stage}.{block}", 2 if stage > 1 and not block else 1
            y = conv(conv(x, f"{at}.conv1", f"{at}.bn1"), f"{at}.conv2", f"{at}.bn2", stride)
            y = conv(y, f"{at}.conv3", f"{at}.bn3", relu=False)
            x = layers.add(y, x if block else conv(x, f"{at}.downsample.0", f"{at}.downsample.1", stride, relu=False))
    return x


def _fallen_leaves(side: int) -> Array:
    """Overlapping discs, many small and few large: they have the statistics of a photograph, and no licence."""
    rng, pixels = np.random.default_rng(0), np.full((side, side, 3), 128, np.uint8)
    for radius in np.minimum(3 / np.sqrt(rng.random(2500)), side / 4):
        colour = (rng.uniform(0, 255) + rng.normal(0, 35, 3)).clip(0, 255)
        cv2.circle(pixels, rng.integers(0, side, 2).tolist(), int(radius), colour.tolist(), -1, cv2.LINE_AA)
    return pixels


def _calibration(weights: Weights) -> list[Array]:
    layers = _FloatLayers(Graph())
    _resnet(layers, weights)
    with TemporaryDirectory() as folder:
        layers.graph.save_several({"x": np.float32}, layers.taps, scratch := Path(folder, "model.onnx"))
        session = onnxruntime.InferenceSession(scratch, providers=["CPUExecutionProvider"])
        samples = session.run(None, {"x": _normalised(_fallen_leaves(384))})
        del session  # Windows deletes no file that is mapped
    return list(samples)


def _transformer(graph: Graph, x: str, weights: Weights, config: dict[str, Any]) -> str:
    def attended(x: str, places: str | Array, keys: str, values: str, at: str) -> str:
        given = zip("qkv", (graph.op("Add", x, places), keys, values), strict=True)
        projected = [graph.linear(part, *weights.pair(f"{at}.{name}_proj")) for name, part in given]
        result = graph.op("MultiHeadAttention", *projected, num_heads=config["encoder_attention_heads"])
        total = graph.op("Add", x, graph.linear(result, *weights.pair(f"{at}.out_proj")))
        return graph.layer_norm(total, *weights.pair(f"{at}_layer_norm"), _EPSILON)

    def fed_forward(x: str, at: str) -> str:
        hidden = graph.op("Relu", graph.int8_linear(x, *weights.pair(f"{at}.fc1")))
        total = graph.op("Add", x, graph.int8_linear(hidden, *weights.pair(f"{at}.fc2")))
        return graph.layer_norm(total, *weights.pair(f"{at}.final_layer_norm"), _EPSILON)

    for number in range(config["encoder_layers"]):
        at = f"encoder.layers.{number}"
        x = fed_forward(attended(x, "places", graph.op("Add", x, "places"), x, f"{at}.self_attn"), at)
    keys, queries = graph.op("Add", x, "places"), weights["query_position_embeddings.weight"][None]
    y = graph.op("Identity", np.zeros_like(queries))
    for number in range(config["decoder_layers"]):
        at = f"decoder.layers.{number}"
        y = attended(y, queries, graph.op("Add", y, queries), y, f"{at}.self_attn")
        y = fed_forward(attended(y, queries, keys, x, f"{at}.encoder_attn"), at)
    return graph.layer_norm(y, *weights.pair("decoder.layernorm"), _EPSILON)


def detr(source: Path, target: Path) -> None:
    """A picture to each query's chance for each label, and its box as centre and size."""
    graph, weights, backbone = Graph(), Weights(source, ""), Weights(source, BACKBONE)
    layers = _Int8Layers(graph, _calibration(backbone))
    x = _resnet(layers, backbone)
    x = graph.op("DequantizeLinear", x, *layers.coding[x])
    x = graph.op("Transpose", graph.op("Reshape", x, np.array([0, 0, -1])), perm=[0, 2, 1])
    weight, bias = weights.pair("model.input_projection")
    config = json.loads((source / "config.json").read_bytes())
    x = _transformer(graph, graph.linear(x, weight[:, :, 0, 0], bias), Weights(source, "model."), config)
    chances = graph.op("Softmax", graph.linear(x, *weights.pair("class_labels_classifier")))
    for number, activation in enumerate(("Relu", "Relu", "Sigmoid")):
        x = graph.op(activation, graph.linear(x, *weights.pair(f"bbox_predictor.layers.{number}")))
    graph.save_several({"x": np.float32, "places": np.float32}, [chances, x], target / "model.onnx")
