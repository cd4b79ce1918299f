"""Turn a decoded frame into what a player shows: upright, in shape, without combing, in ordinary colours."""

import functools
import struct
import threading
from dataclasses import dataclass
from fractions import Fraction

import av.filter
import numpy as np
from av.video.frame import VideoFrame
from av.video.reformatter import VideoReformatter
from av.video.stream import VideoStream
from numpy.typing import NDArray
from PIL import Image

_PQ, _HLG = 16, 18  # transfer characteristics, ITU-T H.273
_BT2020_TO_BT709 = np.array(  # ITU-R BT.2407
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]], np.float32
)
_WHITE_NITS = 203  # ITU-R BT.2408
_KNEE = 0.7  # light below this share of white is kept as it is; the rest is squeezed in above it


class _Scalers(threading.local):
    """Setting a scaler up costs more than using it, and one cannot be shared between threads."""

    def __init__(self) -> None:
        self.gray, self.colour = VideoReformatter(), VideoReformatter()


_scalers = _Scalers()


@dataclass(frozen=True)
class Shape:
    """How a track's stored pixels are put on screen."""

    pixel_aspect: float = 1
    swaps_axes: bool = False
    across: int = 1  # -1 where the result is then mirrored left to right
    down: int = 1

    @staticmethod
    def of(track: VideoStream, frame: VideoFrame) -> "Shape":
        matrix = frame.side_data.get("DISPLAYMATRIX")
        a, b, _, c, d = struct.unpack_from("5i", bytes(matrix)) if matrix else (1, 0, 0, 0, 1)
        swaps = abs(b) > abs(a)
        across, down = (c, b) if swaps else (a, d)
        aspect = float(track.sample_aspect_ratio or 1)
        return Shape(aspect if 0.1 < aspect < 10 else 1, swaps, -1 if across < 0 else 1, -1 if down < 0 else 1)

    def turned(self, width: int, height: int) -> tuple[int, int]:
        return (height, width) if self.swaps_axes else (width, height)

    def upright(self, pixels: NDArray[np.uint8]) -> NDArray[np.uint8]:
        turned = pixels.swapaxes(0, 1) if self.swaps_axes else pixels
        return np.ascontiguousarray(turned[:: self.down, :: self.across])


@dataclass(frozen=True, slots=True)
class Glimpse:
    """A decoded frame that is converted only on request. It stays valid after the decoder has moved on."""

    time: float
    _frame: VideoFrame
    _shape: Shape

    @property
    def size(self) -> tuple[int, int]:
        """Width and height as displayed."""
        width = max(1, round(self._frame.width * self._shape.pixel_aspect))
        return self._shape.turned(width, self._frame.height)

    def gray(self, width: int, height: int) -> NDArray[np.uint8]:
        """Brightness from 0 to 255, averaged over each cell, as `height` rows of `width`."""
        width, height = self._shape.turned(width, height)
        small = _scalers.gray.reformat(
            self._frame, width, height, "gray", interpolation="AREA", dst_color_range="JPEG", threads=1
        )
        return self._shape.upright(np.array(small.to_ndarray(), np.uint8))

    def image(self, max_side: int | None = None) -> Image.Image:
        """RGB, scaled down (never up) so that neither side is longer than `max_side`."""
        scale = min(1.0, max_side / max(self.size)) if max_side else 1.0
        width, height = self._shape.turned(*(max(1, round(side * scale)) for side in self.size))
        frame = _deinterlaced(self._frame) if self._frame.interlaced_frame else self._frame
        transfer = frame.color_trc
        layout = "rgb48le" if transfer in (_PQ, _HLG) else "rgb24"
        scaled = _scalers.colour.reformat(frame, width, height, layout, interpolation="BICUBIC", threads=1)
        if transfer in (_PQ, _HLG):
            pixels = _tone_mapped(np.asarray(scaled.to_ndarray(), np.uint16), transfer)
        else:
            pixels = np.asarray(scaled.to_ndarray(), np.uint8)
        return Image.fromarray(self._shape.upright(pixels))


def _deinterlaced(frame: VideoFrame) -> VideoFrame:
    graph = av.filter.Graph()
    source = graph.add_buffer(width=frame.width, height=frame.height, format=frame.format, time_base=Fraction(1, 1000))
    graph.link_nodes(source, graph.add("estdif", "mode=frame"), graph.add("buffersink")).configure()
    graph.vpush(frame)
    graph.vpush(None)
    return graph.vpull()


def _tone_mapped(signal: NDArray[np.uint16], transfer: int) -> NDArray[np.uint8]:
    light = np.maximum(_light_table(transfer)[signal] @ _BT2020_TO_BT709.T, 0)
    # All three channels are scaled alike, which keeps the hue of a highlight.
    peak = np.maximum(np.maximum(light[..., 0], light[..., 1]), np.maximum(light[..., 2], _KNEE))
    over = peak - _KNEE
    light *= ((_KNEE + over / (1 + over / (1 - _KNEE))) / peak)[..., None]
    return np.asarray(light ** (1 / 2.2) * 255 + 0.5, np.uint8)


@functools.cache
def _light_table(transfer: int) -> NDArray[np.float32]:
    """Light as a share of diffuse white for each 16-bit signal, by the curves of ITU-R BT.2100."""
    signal = np.linspace(0, 1, 65536)
    if transfer == _PQ:
        root = signal ** (1 / 78.84375)
        nits = 10_000 * (np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)) ** (16384 / 2610)
    else:
        bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        nits = 1000 * np.where(signal <= 0.5, signal**2 / 3, bright) ** 1.2
    return np.asarray(nits / _WHITE_NITS, np.float32)
