"""Mel spectrograms of mono 16 kHz sound, as Whisper and the speaker embedder take them."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from vidence.models.voice import RATE, Sound

FRAME, HOP = 400, 160  # samples
_TAPER = np.hanning(FRAME + 1)[:-1].astype(np.float32)


@cache
def _filters(bands: int) -> NDArray[np.float32]:
    from faster_whisper.feature_extractor import FeatureExtractor

    return np.asarray(FeatureExtractor.get_mel_filters(RATE, FRAME, bands), np.float32)


def mel_power(padded: Sound, bands: int) -> NDArray[np.float32]:
    """A row for each hop. The sound needs half a frame of padding at either end."""
    frames = np.lib.stride_tricks.sliding_window_view(padded, FRAME)[::HOP]
    power = np.abs(np.fft.rfft(frames * _TAPER)) ** 2
    # `@` would take every core, and round differently with their number. That can change a word.
    return np.asarray(np.einsum("tf,bf->tb", power, _filters(bands)), np.float32)


def log_mel(sound: Sound, bands: int) -> NDArray[np.float32]:
    """A column for each hop, on Whisper's scale."""
    levels = np.log10(np.maximum(mel_power(np.pad(sound, FRAME // 2, "reflect"), bands)[:-1].T, 1e-10))
    return np.ascontiguousarray((np.maximum(levels, levels.max() - 8) + 4) / 4, np.float32)
