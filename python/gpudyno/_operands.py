"""A problem's arrays, as one call of inputs() and of the reference shows them."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from numbers import Number
from typing import Any

import numpy as np

from ._arrays import name_of
from ._domains import Domain, describe_contents
from ._memory import TYPES, Library, is_array, library_of, memory_shape, overlap

InPlace = bool | int | str | Iterable[int | str]


@dataclass
class Operand:
    name: str
    type: str
    position: int | None = None  # Among the arguments. None if it is returned.
    in_place: bool = False
    result: int | None = None  # Which of the reference's results is its answer, if one is.
    answer_type: str = ""
    accepted: set[str] = field(default_factory=set)  # From a kernel, and converted to `type`.
    other_types: set[str] = field(default_factory=set)  # That would do as `type` instead.
    shape: list[int] = field(default_factory=list)
    contents: dict[str, Any] = field(default_factory=dict)

    def entry(self) -> dict[str, Any]:
        role = "out" if self.position is None else "inout" if self.in_place else "in"
        declaration = f"{role} {TYPES.get(self.type, 'u8')} {self.name}{self.shape}"
        if "range" in self.contents:
            declaration += " = uniform({}, {})".format(*self.contents["range"])
        if "start" in self.contents:
            declaration += f" = {self.contents['start']}"
        answer = {"answer": TYPES[self.answer_type]} if self.answer_type else {}
        return {"declaration": declaration, **self.contents, **answer}


def arguments_from(made: Any) -> list[Any]:
    return list(made) if isinstance(made, tuple | list) else [made]


def results_from(returned: Any, bound: list[Any], whose: str) -> list[Any]:
    """Without those that are only arrays of `bound` handed back."""
    results = []
    for one in [] if returned is None else arguments_from(returned):
        if not is_array(one) and not isinstance(one, Number | np.generic):
            raise TypeError(
                f"{whose} returns {type(one).__name__}, and not an array of NumPy, PyTorch or CuPy "
                "or a tuple of them"
            )
        if not (is_array(one) and any(overlap(one, array) for array in bound)):
            results.append(np.asarray(one) if isinstance(one, np.generic) else one)
    return results


def type_of(result: Any) -> str:
    return name_of((result if is_array(result) else np.asarray(result)).dtype)


def shape_of(result: Any) -> tuple[int, ...]:
    return tuple(result.shape) if is_array(result) else ()


def held_shape(array: Any) -> list[int]:
    """Types that gpudyno does not know are held as bytes."""
    return memory_shape(array) + [array.itemsize] * (name_of(array.dtype) not in TYPES)


def prepared(array: Any, in_place: bool) -> Any:
    if 0 in array.shape:
        raise ValueError(f"inputs() makes an empty array, of shape {tuple(array.shape)}")
    library = library_of(array)
    array = library.plain(array)
    gaps = np.prod(memory_shape(array)) != np.prod(array.shape)
    return library.plain(array, dense=True) if in_place and gaps else array


def call_on_copies(
    function: Callable[..., Any], arguments: list[Any]
) -> tuple[Any, list[Any], Any]:
    """Its result, the copies, and what owns their memory."""
    pairs = [
        library_of(one).clone(one) if is_array(one) and 0 not in one.shape else (one, None)
        for one in arguments
    ]
    copies = [copy for copy, _ in pairs]
    return function(*copies), copies, pairs


def argument_names(count: int, *functions: Callable[..., Any]) -> list[list[str]]:
    """For each position, what the functions call it, and last a name of our own."""
    names: list[list[str]] = [[] for _ in range(count)]
    for function in functions:
        try:
            parameters = inspect.signature(function).parameters.values()
        except (TypeError, ValueError):
            continue
        positional = (one.name for one in parameters if one.kind <= one.POSITIONAL_OR_KEYWORD)
        for known, name in zip(names, positional, strict=False):
            known += [name] * name.isascii()
    return [[*known, f"input{position}"] for position, known in enumerate(names)]


def position_of(key: int | str, names: list[list[str]], arrays: list[int], option: str) -> int:
    for position in arrays:
        if key == position or key in names[position]:
            return position
    known = ", ".join(names[position][0] for position in arrays)
    raise ValueError(f"{option} names {key!r}, which is none of the arrays: {known}")


def returned_operand(name: str, answer: Any, index: int, inputs: set[str]) -> Operand:
    """A reference may work in more digits than the kernel, whose type is then an input's."""
    own = type_of(answer)
    if own not in TYPES:
        raise TypeError(f"the reference returns {own}, which cannot be compared; convert it")
    if 0 in shape_of(answer):
        raise ValueError(f"the reference returns an empty array, of shape {shape_of(answer)}")
    shape = list(shape_of(answer)) or [1]
    operand = Operand(name, own, result=index, answer_type=own, accepted={own}, shape=shape)
    if own == "int64":
        operand.accepted |= {one for one in inputs | {"int32"} if "int" in one}
    if own == "complex128" and not inputs & {"float64", "complex128"}:
        operand.type = "complex64"
    if own in ("float32", "float64"):
        narrow = ["float32"] * (own == "float64" and "float64" not in inputs)
        halves = sorted(inputs & {"float16", "bfloat16"})
        single = bool(inputs & {"float32", "complex64"})
        operand.other_types = {own, *narrow, *halves}
        if "float64" not in inputs and (single or halves):
            operand.type = "float32" if single else halves[0]
            # An answer to f32 inputs is not held to the digits of f64, whatever carries it.
            operand.accepted = {own} if single else set()
    operand.accepted.add(operand.type)
    return operand


@dataclass
class Survey:
    operands: list[Operand]
    library: Library
    footprint: int


def survey(
    kernel: Callable[..., Any],
    reference: Callable[..., Any],
    arguments: list[Any],
    sizes: Mapping[str, Any],
    in_place: InPlace,
    domains: Mapping[Any, Domain],
) -> Survey:
    places = {i: library_of(one) for i, one in enumerate(arguments) if is_array(one)}
    if not places:
        kinds = ", ".join(type(one).__name__ for one in arguments)
        raise TypeError(f"inputs() returns no array of NumPy, PyTorch or CuPy, only: {kinds}")
    if len({one.gpu for one in places.values()} - {None}) > 1:
        raise ValueError("inputs() returns arrays on several GPUs")
    library = max(places.values(), key=lambda one: one.gpu is not None)
    # Arrays that stay on the host beside a GPU's are passed on as they are, like numbers.
    arrays = [i for i, one in places.items() if one.gpu == library.gpu]
    names = argument_names(len(arguments), kernel, reference)
    keys = (
        []
        if isinstance(in_place, bool)
        else [in_place]
        if isinstance(in_place, int | str)
        else in_place
    )
    changed = {position_of(key, names, arrays, "in_place") for key in keys}
    stated = {position_of(key, names, arrays, "domains"): one for key, one in domains.items()}
    for one in stated.values():
        if one not in ("given", "any") and (
            isinstance(one, str) or len(one) != 2 or one[0] >= one[1]
        ):
            raise ValueError(f"a domain is (low, high), 'given' or 'any', not {one!r}")
    for i in arrays:
        arguments[i] = prepared(arguments[i], i in changed or in_place is True)

    try:
        returned, copies, _owners = call_on_copies(reference, arguments)
        library.settle()
    except Exception as error:
        raise ValueError(f"the reference raises {type(error).__name__}: {error}") from error
    touched = {
        i for i in arrays
        if (places[i].bytes_of(copies[i]) != places[i].bytes_of(arguments[i])).any()
    }  # fmt: skip
    if in_place is True:
        changed = touched or {arrays[0]}
    results = results_from(returned, [copies[i] for i in changed], "the reference")
    if not results and not changed:
        raise ValueError(
            "the reference returns nothing; name the arrays that it writes in in_place"
        )

    operands = [
        Operand(names[i][0], type_of(arguments[i]), i, i in changed, shape=held_shape(arguments[i]))
        for i in arrays
    ]
    remaining = list(enumerate(results))
    for operand in (one for one in operands if one.in_place):
        own = answer = arguments[operand.position or 0]
        if operand.position not in touched and remaining:
            operand.result, answer = remaining.pop(0)
        operand.answer_type = type_of(answer)
        if shape_of(answer) != shape_of(own) or not {operand.type, type_of(answer)} <= set(TYPES):
            raise ValueError(
                f"{operand.name} is {operand.type} of shape {shape_of(own)}, which is unlike "
                f"the reference's {type_of(answer)} of shape {shape_of(answer)}"
            )
    extents = {int(n) for one in (*arguments, *results) for n in shape_of(one)}
    extents |= {one for one in (*sizes.values(), *arguments) if isinstance(one, int)}
    reals = [one.position for one in operands if one.type in TYPES and "float" in one.type]
    for operand, i in zip(operands, arrays, strict=True):
        others = [arguments[j] for j in arrays if j != i and j in reals]
        operand.contents = describe_contents(
            arguments[i], stated.get(i), i in changed, others, extents
        )
    types = {one.type for one in operands}
    for count, (index, answer) in enumerate(remaining):
        name = f"result{count}" if len(remaining) > 1 else "result"
        operands.append(returned_operand(name, answer, index, types))
    footprint = sum(
        library_of(one).extent(one)[1] for one in (*arguments, *results) if is_array(one)
    )
    return Survey(operands, library, footprint)
