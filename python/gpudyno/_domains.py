"""Which numbers the referee may put into an input, by a look at those that the user gave."""

from typing import Any

import numpy as np

from ._arrays import name_of
from ._memory import TYPES, library_of

Domain = tuple[float, float] | str


def sample_of(array: Any) -> Any:
    """Its first numbers, on the host. A complex one gives its two parts."""
    most = 1 << 20
    while array.ndim > 1 and np.prod(array.shape[1:]) > most:
        array = array[0]
    rows = array[: most // int(np.prod(array.shape[1:]))] if array.ndim else array
    numbers = np.ascontiguousarray(library_of(array).to_host(rows)).reshape(-1)
    return numbers.view(numbers.real.dtype) if numbers.dtype.kind == "c" else numbers


def is_sorted(numbers: Any) -> bool:
    return bool(
        numbers.size > 8 and numbers[0] < numbers[-1] and (numbers[:-1] <= numbers[1:]).all()
    )


def matrix_structure(array: Any) -> str | None:
    if array.ndim < 2 or array.shape[-1] != array.shape[-2] or array.shape[-1] < 4:
        return None
    corner = library_of(array).to_host(array[(0,) * (array.ndim - 2)][:128, :128])
    if not (np.triu(corner, 1).any() and np.tril(corner, -1).any()):
        return "triangular"
    return "symmetric" if np.allclose(corner, corner.conj().T, 1e-3, 0) else None


def real_structure(array: Any, numbers: Any, others: list[Any]) -> str | None:
    """What a kernel may rely on, and random numbers lack."""
    if not np.isfinite(numbers).all():
        return "not finite throughout"
    if numbers.min() == numbers.max():
        return None
    if numbers.size > 16 and np.isin(numbers, (numbers.min(), numbers.max())).all():
        return "a mask"
    # Beside unsorted numbers these are edges or knots. Alone they are only handy data.
    if is_sorted(numbers) and not all(is_sorted(sample_of(one)) for one in others):
        return "sorted"
    return matrix_structure(array)


def is_index(numbers: Any, extents: set[int]) -> bool:
    top = int(numbers.max())
    slack = np.inf if numbers.itemsize == 8 else 2
    return bool(numbers.min() >= -1) and any(top <= one <= slack * (top + 1) for one in extents)


def whole_structure(numbers: Any, extents: set[int]) -> str | None:
    if numbers.dtype == bool:
        return "a mask"
    if numbers.size <= 16 or numbers.min() == numbers.max():
        return "a few counts or a constant"
    if is_sorted(numbers):
        return "sorted"
    if is_index(numbers, extents) and np.unique(numbers).size == numbers.size:
        return "distinct indices"
    return None


def fitted_range(numbers: Any) -> tuple[float, float]:
    """Of a uniform distribution with the same mean and deviation."""
    if numbers.dtype.kind != "f":
        low = min(int(numbers.min()), 2**63 - 3)
        if numbers.min() == numbers.max():
            return 0, 2
        return low, min(int(numbers.max()) + 1, 2**63 - 1)
    wide = numbers.astype(np.float64)
    # What `empty` has left in an output tells nothing.
    if not np.isfinite(wide).all() or not 1e-30 < np.abs(wide).max() < 1e30:
        return -1, 1
    mean, half = wide.mean(), wide.std() * 3**0.5
    if wide.min() == wide.max():
        return float(mean - abs(mean) / 2), float(mean + abs(mean) / 2)
    return float(max(mean - half, wide.min())), float(min(mean + half, wide.max()))


def describe_contents(
    array: Any, stated: Domain | None, in_place: bool, others: list[Any], extents: set[int]
) -> dict[str, Any]:
    """A "range", maybe "free" to be exceeded; a constant "start"; or why it is "kept"."""
    if stated == "given":
        return {"kept": "'domains' keeps it as given"}
    if name_of(array.dtype) not in TYPES:
        return {"kept": f"gpudyno cannot make numbers of {name_of(array.dtype)}"}
    if stated is not None and not isinstance(stated, str):
        return {"range": tuple(stated)}
    numbers = sample_of(array)
    real = numbers.dtype.kind == "f"
    unset = real and in_place and not np.isfinite(numbers).all()
    # A kernel may rely on starting from zeros, as with a problem file's `inout ... = 0`.
    if stated is None and real and in_place and not unset and numbers.min() == numbers.max():
        return {"start": float(numbers[0])}
    if stated is None and not unset:
        structure = (
            real_structure(array, numbers, others) if real else whole_structure(numbers, extents)
        )
        if structure:
            return {"kept": f"it is {structure}, so it stays as given unless 'domains' says 'any'"}
    free = stated == "any" or real or not is_index(numbers, extents)
    return {"range": fitted_range(numbers), "free": free}
