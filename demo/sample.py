"""Make the demo's sample video: `python demo/sample.py OUT.mp4`.

The photographs ship with scikit-image: the cat (Stefan van der Walt) and the coffee cup (Rachel Michetti) are
CC0, the rocket (SpaceX) and the astronaut (NASA) are in the public domain. The voice is Piper's, trained on
the public-domain LJ Speech recordings.
"""

import os
import sys
from functools import cache
from pathlib import Path

import av
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont, ImageOps

SIZE, FPS, RATE = (640, 360), 10, 16_000
SCENES, SCENE_SECONDS = ("chelsea", "coffee", "astronaut", "rocket"), 8
SPOKEN, SPOKEN_AT = "The launch has been moved to Thursday.", 18.0
WRITTEN, WRITTEN_FROM, WRITTEN_TO = "Launch pad 40", 26.0, 30.0

_VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"


@cache
def _voice():
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    from huggingface_hub import hf_hub_download
    from piper import PiperVoice

    return PiperVoice.load(*(hf_hub_download("rhasspy/piper-voices", _VOICE + end) for end in ("", ".json")))


def say(text: str) -> NDArray[np.float32]:
    """Mono sound at `RATE`, the same every time."""
    from piper import SynthesisConfig
    from scipy.signal import resample_poly

    parts = _voice().synthesize(text, SynthesisConfig(noise_scale=0, noise_w_scale=0, volume=0.7))
    sound = np.concatenate([part.audio_float_array for part in parts])
    return resample_poly(sound, RATE, _voice().config.sample_rate).astype(np.float32)


@cache
def _photograph(name: str) -> Image.Image:
    from skimage import data

    return ImageOps.fit(Image.fromarray(getattr(data, name)()), SIZE, centering=(0.5, 0.2))


def footage(time: float) -> Image.Image:
    """A slow zoom into each photograph in turn."""
    scene, progress = divmod(time / SCENE_SECONDS, 1)
    x, y = (side * progress / 16 for side in SIZE)
    view = (x, y, SIZE[0] - x, SIZE[1] - y)
    return _photograph(SCENES[int(scene) % len(SCENES)]).resize(SIZE, box=view)


def _picture(time: float) -> Image.Image:
    image = footage(time)
    if WRITTEN_FROM <= time < WRITTEN_TO:
        font = ImageFont.load_default(28)
        ImageDraw.Draw(image).text((32, 32), WRITTEN, "white", font, stroke_width=2, stroke_fill="black")
    return image


def make_sample(path: Path) -> None:
    seconds = len(SCENES) * SCENE_SECONDS
    line, before = say(SPOKEN), round(SPOKEN_AT * RATE)
    samples = np.pad(line, (before, seconds * RATE - before - len(line)))
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file, av.open(file, "w", format="mp4") as out:
        video = out.add_stream("libx264", FPS, {"preset": "veryfast", "g": str(2 * FPS)})
        video.width, video.height = SIZE
        audio = out.add_stream("aac", RATE, layout="mono")
        for second, part in enumerate(samples.reshape(seconds, 1, RATE)):
            for number in range(second * FPS, (second + 1) * FPS):
                out.mux(video.encode(av.VideoFrame.from_image(_picture(number / FPS))))
            sound = av.AudioFrame.from_ndarray(part, "fltp", "mono")
            sound.sample_rate, sound.pts = RATE, second * RATE
            out.mux(audio.encode(sound))
        out.mux([*video.encode(), *audio.encode()])


if __name__ == "__main__":
    make_sample(Path(sys.argv[1]))
