"""Fit a reply's schema to the model and the moment."""

import copy
from collections.abc import Sequence
from typing import Any, TypeVar, cast

from pydantic import BaseModel

from vidence.models.chat import Chat

T = TypeVar("T", bound=BaseModel)

# A small model fills whatever room it is given, at a few words a second.
_SMALL_BOUNDS = {"maxLength": 100, "maxItems": 2}


def shaped(schema: type[T], chat: Chat, **picks: Sequence[str | int]) -> type[T]:
    """The schema as the model is to see it: the named fields, at any depth, pick from the given values.

    This steers the reply. It is validated as before, so the caller still checks what was picked.
    """
    shape = copy.deepcopy(schema.model_json_schema())
    for part in [shape, *shape.get("$defs", {}).values()]:
        for name, field in part.get("properties", {}).items():
            field.pop("title", None)
            if chat.is_small:
                field |= {key: min(field[key], most) for key, most in _SMALL_BOUNDS.items() if key in field}
            if picks.get(name):
                picked = field.get("items", field)
                picked.pop("maxLength", None)
                picked["enum"] = list(dict.fromkeys(picks[name]))

    def model_json_schema(*_: Any, **__: Any) -> dict[str, Any]:
        return copy.deepcopy(shape)

    namespace = {"__module__": schema.__module__, "model_json_schema": classmethod(model_json_schema)}
    return cast(type[T], type(schema.__name__, (schema,), namespace))
