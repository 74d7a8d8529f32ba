"""The configurations that `params` and `where` describe."""

import inspect
import itertools
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

from . import _triton

Condition = str | Callable[..., object]
MOST_LISTED = 1_000_000


class Absent:
    """The value of a parameter that a listed configuration leaves out."""


def label_of(value: Any) -> int | float | str:
    """As the tuner shows and saves it."""
    if value is Absent:
        return "-"
    if isinstance(value, Integral) and abs(int(value)) < 2**63:
        return int(value)
    if isinstance(value, Real) and math.isfinite(value):
        return float(value)
    return " ".join(str(getattr(value, "__name__", value)).split())


def holds(condition: Callable[..., object], known: Mapping[str, Any]) -> bool:
    """It is given the parameters and sizes that it names, or else all of them in one dict."""
    parameters = inspect.signature(condition).parameters.values()
    if any(one.kind == one.VAR_KEYWORD for one in parameters):
        return bool(condition(**known))
    named = {one.name: known[one.name] for one in parameters if one.name in known}
    return bool(condition(**named) if named or len(parameters) != 1 else condition(dict(known)))


@dataclass
class Space:
    values: dict[str, list[Any]]
    listed: list[tuple[int, ...]]  # Positions among the values. Empty for every combination.
    tests: list[Callable[..., object]]
    configs: dict[tuple[int, ...], Any]  # Those of Triton that were given.

    def labels(self) -> dict[str, list[int | float | str]]:
        labels = {name: [label_of(one) for one in values] for name, values in self.values.items()}
        for name, own in labels.items():
            if len(set(own)) < len(own):
                labels[name] = [f"{label} #{at}" for at, label in enumerate(own)]
        return labels

    def configuration(self, digits: Sequence[int]) -> dict[str, Any]:
        chosen = zip(self.values.items(), digits, strict=True)
        return {name: own[at] for (name, own), at in chosen if own[at] is not Absent}

    def admits(self, digits: Sequence[int], sizes: Mapping[str, Any]) -> bool:
        return all(holds(test, {**sizes, **self.configuration(digits)}) for test in self.tests)

    def digits_of(self, labelled: Mapping[str, Any]) -> tuple[int, ...]:
        return tuple(own.index(labelled[name]) for name, own in self.labels().items())


def position_among(values: list[Any], value: Any) -> int:
    """Adds it if it is new."""
    for at, known in enumerate(values):
        if known is value or (type(known) is type(value) and repr(known) == repr(value)):
            return at
    values.append(value)
    return len(values) - 1


def space_of(params: Any, tests: list[Callable[..., object]], sizes: Mapping[str, Any]) -> Space:
    space = Space({}, [], tests, {})
    if isinstance(params, Mapping):
        for name, values in params.items():
            space.values[name] = []
            several = isinstance(values, Iterable) and not isinstance(values, str)
            for value in values if several else [values]:
                position_among(space.values[name], value)
            if not space.values[name]:
                raise ValueError(f"params gives {name} no value")
    else:
        given = list(
            getattr(params, "configs", params)
            if isinstance(params, Iterable) or hasattr(params, "configs")
            else ()
        )
        if not given or not all(
            isinstance(one, Mapping) or _triton.is_config(one) for one in given
        ):
            raise TypeError(
                "params is a dict of each parameter's values, or a list of dicts or of "
                f"triton.Config, not {params!r:.80}"
            )
        rows = [one if isinstance(one, Mapping) else _triton.keywords_of(one) for one in given]
        space.values = {name: [] for row in rows for name in row}
        for one, row in zip(given, rows, strict=True):
            digits = tuple(
                position_among(own, row.get(name, Absent)) for name, own in space.values.items()
            )
            space.listed.append(digits)
            if _triton.is_config(one):
                space.configs[digits] = one
        space.listed = list(dict.fromkeys(space.listed))
    if tests:
        counts = [len(one) for one in space.values.values()]
        if not space.listed and math.prod(counts) > MOST_LISTED:
            raise ValueError("that is too many combinations for a function in 'where'; use text")
        candidates = space.listed or itertools.product(*map(range, counts))
        space.listed = [one for one in candidates if space.admits(one, sizes)]
        if not space.listed:
            raise ValueError("no configuration meets 'where'")
    return space
