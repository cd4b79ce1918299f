"""Results as the JSON that every interface gives."""

from dataclasses import asdict
from typing import Any

from vidence.types import Answer


def answer_record(answer: Answer, trace: bool = False) -> dict[str, Any]:
    return {name: value for name, value in asdict(answer).items() if trace or name != "trace"}
