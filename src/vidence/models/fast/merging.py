"""Token merging (Bolya et al., 2023): tokens that are alike go through the remaining layers as one."""

import numpy as np

from vidence.models.fast.graph import Array, Graph

_ZERO, _ONE, _TWO, _END = (np.array([number]) for number in (0, 1, 2, 2**62))


class MergedTokens:
    """Keeps count, inside a graph, of how many of the first tokens each one stands for, and which."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._sizes = ""  # a column
        self._places: list[str] = []  # for each merge, where each token went

    @property
    def attention_bias(self) -> list[str]:
        """Inputs for `MultiHeadAttention`, after its values. A token draws as much attention as its parts would."""
        if not self._places:
            return []
        op, count = self._graph.op, self._length(self._sizes)
        row = op("Reshape", op("Log", self._sizes), np.array([1, 1, 1, -1]))
        return ["", "", op("Expand", row, op("Concat", count, count, axis=0))]

    def merge(self, x: str, keys: str, percent: int) -> str:
        """The even tokens whose keys are most like an odd one's join it. At most half of all tokens can."""
        op, tokens = self._graph.op, self._graph.op("Squeeze", x, _ZERO)
        count = self._length(tokens)
        sizes = self._sizes or op("Expand", np.ones(1), op("Concat", count, _ONE, axis=0))
        merging = op("Div", op("Mul", count, np.array(percent)), np.array(100))

        even_keys, odd_keys = self._halves(op("LpNormalization", op("Squeeze", keys, _ZERO)))
        likeness, odds = op("MatMul", even_keys, op("Transpose", odd_keys)), self._length(odd_keys)
        _, order = self._graph.several("TopK", 2, op("ReduceMax", likeness, _ONE, keepdims=0), self._length(even_keys))
        joining, staying = op("Slice", order, _ZERO, merging), op("Slice", order, merging, _END)
        joined = op("Gather", op("ArgMax", likeness, axis=1, keepdims=0), joining)
        joins = op("CastLike", op("Equal", op("Unsqueeze", self._range(_ZERO, odds), _ONE), joined), x)

        def summed(rows: str) -> str:
            """The odd tokens, with what joins them, and then the even ones that stay."""
            even, odd = self._halves(rows)
            grown = op("Add", odd, op("MatMul", joins, op("Gather", even, joining)))
            return op("Concat", grown, op("Gather", even, staying), axis=0)

        of_odds = op("Div", self._range(_ZERO, count), _TWO)
        of_evens = op("Concat", joined, self._range(odds, op("Sub", count, merging)), axis=0)
        self._places.append(op("ScatterElements", of_odds, op("Mul", order, _TWO), of_evens))
        self._sizes = summed(sizes)
        return op("Unsqueeze", op("Div", summed(op("Mul", tokens, sizes)), self._sizes), _ZERO)

    def spread(self, x: str) -> str:
        """A token in each of the first places again."""
        for places in reversed(self._places):
            x = self._graph.op("Gather", x, places, axis=1)
        return x

    def _halves(self, rows: str) -> list[str]:
        return [self._graph.op("Slice", rows, start, _END, _ZERO, _TWO) for start in (_ZERO, _ONE)]

    def _length(self, rows: str) -> str:
        return self._graph.op("Shape", rows, end=1)

    def _range(self, start: str | Array, end: str) -> str:
        op = self._graph.op
        return op("Range", op("Squeeze", start), op("Squeeze", end), np.array(1))
