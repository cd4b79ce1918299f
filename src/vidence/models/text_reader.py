"""OCR by rapidocr, in its two halves: finding lines of text, and reading one."""

import threading
import unicodedata
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vidence.base.errors import InputError, ModelError
from vidence.base.settings import Settings
from vidence.models import script_readers
from vidence.models.loading import Loaded
from vidence.models.script_readers import SCRIPTS

Pixels = NDArray[np.uint8]  # rows of RGB
Outline = NDArray[np.float32]  # four corners as (x, y), clockwise from the top left

_DEFAULT_NAMES = ("default", "latin", "chinese", "japanese")
_SURE = 0.8


def cut_out(pixels: Pixels, outline: Outline) -> Pixels:
    """One line, upright."""
    from rapidocr.utils.process_img import get_rotate_crop_image

    return np.asarray(get_rotate_crop_image(pixels, outline), np.uint8)


class TextReader:
    """Loads on first use. Threads may share it; each call keeps to one core."""

    def __init__(self, settings: Settings) -> None:
        self._name = settings.ocr.strip().lower()
        self._file = Path(settings.ocr).expanduser()
        self.enabled = self._name != "none"
        if self._name not in (*_DEFAULT_NAMES, *SCRIPTS, "none") and not self._file.is_file():
            raise InputError(
                f"there is no screen-text recogniser {settings.ocr!r}: name an ONNX file, or one of "
                f"default (Latin, Chinese and Japanese), {', '.join(SCRIPTS)}, none"
            )
        self.chooses = self._name == "default"  # a recogniser for another script, where one is met
        self.spoken_script = script_readers.script_of(settings.language)
        self._fetching = threading.Lock()
        self._others: dict[str, Any] = {}  # None after a failure
        self._parts = Loaded(self._load)

    def find(self, pixels: Pixels) -> list[Outline]:
        """Where the lines are, in reading order. The cost grows with the area."""
        detector, _ = self._parts()
        # The detector would stretch each side to a multiple of 32.
        height, width = pixels.shape[:2]
        padded = np.pad(pixels[..., ::-1], ((0, -height % 32), (0, -width % 32), (0, 0)), "edge")
        boxes = detector(padded).boxes
        corner = (width - 1, height - 1)
        return [] if boxes is None else list(np.minimum(boxes, corner).astype(np.float32))

    def read(self, pixels: Pixels, outline: Outline) -> str:
        """The text of one line, or nothing where the recogniser is unsure."""
        text, score = _reading(self._parts()[1], cut_out(pixels, outline))
        return text if score >= _SURE else ""

    def read_in(self, script: str, line: Pixels) -> tuple[str, float] | None:
        """The text of a line that was cut out, and how sure that is. None if the recogniser cannot be had."""
        return _reading(self._others[script], line) if self.has(script) else None

    def has(self, script: str) -> bool:
        """Its recogniser is fetched if need be."""
        with self._fetching:
            is_untried = script not in self._others and script_readers.is_fetched(script)
            if not self._others.get(script) and (is_untried or script_readers.may_fetch()):
                try:
                    self._others[script] = self._recogniser(script)
                except Exception:  # as in `_load`. Coverage says that the text went unread
                    self._others[script] = None
                    script_readers.note_failure()
            return bool(self._others.get(script))

    def _load(self) -> tuple[Any, Any]:
        try:
            from rapidocr.ch_ppocr_det import TextDetector

            return TextDetector(_configuration().Det), self._recogniser(self._name)
        except Exception as error:  # rapidocr and its runtime raise many unrelated types
            raise ModelError(
                f"cannot load the screen-text recogniser {self._file} ({type(error).__name__}): "
                "a script needs the network once, and a file must be a PaddleOCR recogniser in ONNX"
            ) from None

    def _recogniser(self, name: str) -> Any:
        from rapidocr import LangRec, ModelType, OCRVersion
        from rapidocr.ch_ppocr_rec import TextRecognizer

        config = _configuration().Rec
        config.font_path = None
        if name in SCRIPTS:
            config.lang_type = LangRec(SCRIPTS[name].model)
            config.ocr_version, config.model_type = OCRVersion.PPOCRV5, ModelType.MOBILE
            config.model_root_dir = script_readers.folder()
        elif name not in _DEFAULT_NAMES:
            config.model_path = self._file
        return TextRecognizer(config)


def _configuration() -> Any:
    from rapidocr import RapidOCR

    options = {
        "Global.log_level": "critical",
        "EngineConfig.onnxruntime.intra_op_num_threads": 1,
        "EngineConfig.onnxruntime.inter_op_num_threads": 1,
        "EngineConfig.onnxruntime.enable_cpu_mem_arena": True,
        "Det.limit_type": "max",
        "Det.limit_side_len": 4096,
        "Rec.rec_img_shape": [3, 48, 96],  # shorter lines are padded to this width
    }
    config = RapidOCR(params=options).cfg
    for part in (config.Det, config.Rec):
        part.engine_cfg = config.EngineConfig.onnxruntime
        part.model_root_dir = config.Global.model_root_dir
    return config


def _reading(recogniser: Any, line: Pixels) -> tuple[str, float]:
    from rapidocr.ch_ppocr_rec import TextRecInput

    result = recogniser(TextRecInput(img=np.ascontiguousarray(line[..., ::-1])))
    return " ".join(unicodedata.normalize("NFC", result.txts[0]).split()), float(result.scores[0])
