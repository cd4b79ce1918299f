"""Records to and from JSON."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter

T = TypeVar("T")


def adapter(kind: type[T]) -> TypeAdapter[T]:
    """Made when first needed, since together they would take a tenth of a command's start."""
    return _adapter(kind)


_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)
