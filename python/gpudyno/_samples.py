"""From a caller's array and arguments to the library's format and options."""

import operator
from enum import Enum
from functools import lru_cache
from typing import Any, Literal, NamedTuple, TypeVar

from . import _native
from ._arrays import Array, name_of, wrap

Window = Literal[
    "none",
    "hann",
    "hamming",
    "blackman",
    "blackmanharris",
    "nuttall",
    "flattop",
    "bartlett",
    "tukey",
]
Named = TypeVar("Named", bound=Enum)
# Length, window, overlap and integrate.
Cut = tuple[int, str, int, int]

# The type that the library reads in place of each, and its name in a format.
TYPES = {
    "uint8": ("uint8", "u8"),
    "int8": ("int8", "s8"),
    "int16": ("int16", "s16"),
    "float16": ("float32", "f32"),
    "float32": ("float32", "f32"),
    "float64": ("float32", "f32"),
    "complex64": ("complex64", "f32"),
    "complex128": ("complex64", "f32"),
}


def named(kind: type[Named], name: str) -> Named:
    if str(name).lower() not in kind.__members__:
        choices = ", ".join(kind.__members__)
        raise ValueError(f"there is no {kind.__name__.lower()} {name!r}; choose from {choices}")
    return kind[name.lower()]


def count(name: str, value: int) -> int:
    try:
        whole = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} is a whole number, not {value!r}") from None
    if not 0 <= whole < 2**63:
        raise ValueError(f"{name} cannot be {value}")
    return whole


class Transform(NamedTuple):
    """What spectra and searches have in common."""

    device: str
    format: str
    length: int
    window: str
    overlap: int
    integrate: int

    def options(self) -> _native.Options:
        options = _native.Options()
        options.device = self.device
        options.format = _native.Format[self.format]
        options.length = self.length
        options.window = named(_native.Window, self.window)
        options.overlap = self.overlap
        options.integrate = self.integrate
        return options


@lru_cache(maxsize=64)
def fit(
    given: str, shape: tuple[int, ...], card: int | None, device: str | None, asked: Cut
) -> tuple[str, Transform]:
    """The type in which the library reads samples of the `given` one, and their transform."""
    if given not in TYPES:
        raise TypeError(f"samples of {given} are not among {', '.join(TYPES)}")
    type_name, part = TYPES[given]
    pairs = shape[1:] == (2,) and type_name != "complex64"
    if len(shape) != 1 and not pairs:
        raise ValueError(
            f"samples have the shape (n,), or (n, 2) for I and Q, and not {tuple(shape)}"
        )
    length, _, overlap, integrate = asked
    needed = (length - overlap) * (integrate - 1) + length
    if shape[0] < needed:
        raise ValueError(f"one row needs {needed} samples, and there are {shape[0]}")

    device = device and device.lower()
    home = "cpu" if card is None else f"cuda:{card}"
    if card is not None and device not in (None, home):
        raise ValueError(f"the samples are on {home}, so {device} cannot work on them")
    kind = "c" if pairs or type_name == "complex64" else "r"
    return type_name, Transform(device or home, kind + part, *asked)


def prepare(
    samples: Any, device: str | None, length: int, window: str, overlap: int, integrate: int
) -> tuple[Array, Transform]:
    if not (device is None or isinstance(device, str)):
        raise TypeError(f"device is a name such as 'cpu' or 'cuda:0', not {device!r}")
    if not isinstance(window, str):
        raise TypeError(f"window is a name such as 'hann', not {type(window).__name__}")
    cut = count("length", length), window, count("overlap", overlap), count("integrate", integrate)
    array = wrap(samples)
    type_name, transform = fit(name_of(samples.dtype), samples.shape, array.card, device, cut)
    return array.dense(type_name), transform
