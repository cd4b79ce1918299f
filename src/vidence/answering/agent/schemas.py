"""What the model writes each turn. `loop.jinja` tells it what the fields mean."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from vidence.base.types import Source

Time = Annotated[str, Field(max_length=20)]


class Place(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    file: int | None = None
    start: Time = ""
    end: Time = ""
    region: str = Field(default="", max_length=40)


class Call(Place):
    tool: Literal["search", "read", "look", "overview", "tracks"]
    phrases: list[Annotated[str, Field(max_length=200)]] = Field(default=[], max_length=6)
    source: Literal["any", Source] = "any"
    mode: Literal["best", "every", "exact", "sheet", "large", "text"] = "best"
    frames: int = 0
    offset: int = 0


class Cited(Place):
    source: Source
    text: str = Field(max_length=400)
    track: int | None = None


class Turn(BaseModel):
    # A weak model skips whatever it may, and so never cites. A reply without these is still read.
    model_config = ConfigDict(json_schema_extra={"required": ["notes", "outcome", "cited", "answer"]})

    notes: str = Field(max_length=1200)
    outcome: Literal["working", "answered", "not here", "false premise", "cannot tell"]
    calls: list[Call] = Field(default=[], max_length=6)
    cited: list[Cited] = Field(default=[], max_length=24)
    answer: str = Field(default="", max_length=1200)
    explanation: str = Field(default="", max_length=600)
