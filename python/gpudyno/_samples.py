"""From a caller's array and arguments to the library's format and options."""

import operator
from dataclasses import dataclass
from enum import Enum
from typing import Literal, SupportsIndex, TypeVar

from . import _native
from ._arrays import Array, wrap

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
    if name not in kind.__members__:
        choices = ", ".join(kind.__members__)
        raise ValueError(f"there is no {kind.__name__.lower()} {name!r}; choose from {choices}")
    return kind[name]


def count(name: str, value: int) -> int:
    if not isinstance(value, SupportsIndex):
        raise TypeError(f"{name} is a whole number, not {value!r}")
    if not 0 <= operator.index(value) < 2**63:
        raise ValueError(f"{name} cannot be {value}")
    return operator.index(value)


@dataclass(frozen=True)
class Transform:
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


def prepare(
    samples: object, device: str | None, length: int, window: str, overlap: int, integrate: int
) -> tuple[Array, Transform]:
    if not isinstance(device, str | None):
        raise TypeError(f"device is a name such as 'cpu' or 'cuda:0', not {device!r}")
    if not isinstance(window, str):
        raise TypeError(f"window is a name such as 'hann', not {type(window).__name__}")
    length, overlap = count("length", length), count("overlap", overlap)
    integrate = count("integrate", integrate)
    array = wrap(samples)
    if array.type_name not in TYPES:
        raise TypeError(f"samples of {array.type_name} are not among {', '.join(TYPES)}")
    type_name, part = TYPES[array.type_name]
    shape = tuple(array.data.shape)
    pairs = shape[1:] == (2,) and type_name != "complex64"
    if len(shape) != 1 and not pairs:
        raise ValueError(f"samples have the shape (n,), or (n, 2) for I and Q, and not {shape}")
    needed = (length - overlap) * (integrate - 1) + length
    if shape[0] < needed:
        raise ValueError(f"one row needs {needed} samples, and there are {shape[0]}")

    home = "cpu" if array.card is None else f"cuda:{array.card}"
    if array.card is not None and device not in (None, home):
        raise ValueError(f"the samples are on {home}, so {device} cannot work on them")
    kind = "c" if pairs or type_name == "complex64" else "r"
    transform = Transform(device or home, kind + part, length, window, overlap, integrate)
    return array.dense(type_name), transform
