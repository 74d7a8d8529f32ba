"""The little that gpudyno needs of NumPy, PyTorch and CuPy. It imports neither of the last two.

The GPU idles until a call has passed through here, so each fact is asked for once.
"""

import sys
from functools import cache
from typing import Any

import numpy as np


class Array:
    """A NumPy array, and the base of the others. `card` is None in host memory."""

    def __init__(self, data: Any, card: int | None = None, stream: int = 0) -> None:
        self.data = data
        self.card = card
        self.stream = stream

    @property
    def contiguous(self) -> bool:
        return bool(self.data.flags.c_contiguous)

    def dense(self, type_name: str) -> "Array":
        """Copies only where type, byte order, alignment or layout must change."""
        return Array(np.require(self.data, type_name, ["C", "A"]))

    def new_floats(self, shape: tuple[int, int]) -> "Array":
        return Array(np.empty(shape, np.float32))

    def lend(self) -> object:
        """For the native module. That works on `stream`, so the loan waits for no other stream."""
        return self.data

    def holding(self, data: Any) -> "Array":
        return type(self)(data, self.card, self.stream)


class TorchArray(Array):
    @property
    def contiguous(self) -> bool:
        return bool(self.data.is_contiguous() and not (self.data.is_conj() or self.data.is_neg()))

    def dense(self, type_name: str) -> Array:
        wanted = getattr(sys.modules["torch"], type_name)
        if self.data.dtype is wanted and self.contiguous:
            return self
        return self.holding(self.data.resolve_conj().resolve_neg().to(wanted).contiguous())

    def new_floats(self, shape: tuple[int, int]) -> Array:
        return self.holding(self.data.new_empty(shape, dtype=sys.modules["torch"].float32))

    def lend(self) -> object:
        return sys.modules["torch"].utils.dlpack.to_dlpack(self.data)


class CupyArray(Array):
    def dense(self, type_name: str) -> Array:
        if self.data.dtype == type_name and self.contiguous:
            return self
        with self.data.device:
            return self.holding(sys.modules["cupy"].ascontiguousarray(self.data, type_name))

    def new_floats(self, shape: tuple[int, int]) -> Array:
        with self.data.device:
            return self.holding(sys.modules["cupy"].ndarray(shape, np.float32))

    def lend(self) -> object:
        return self.data.__dlpack__(stream=-1)


@cache
def name_of(dtype: Any) -> str:
    """The same name for an element type of any of the three libraries."""
    return str(getattr(dtype, "name", dtype)).removeprefix("torch.")


def wrap_tensor(data: Any) -> Array:
    if data.requires_grad:
        raise ValueError("gpudyno computes no gradients: pass tensor.detach()")
    if data.is_cuda:
        card = data.get_device()
        return TorchArray(data, card, sys.modules["torch"].cuda.current_stream(card).cuda_stream)
    if not data.is_cpu:
        raise ValueError(f"the tensor is on {data.device}, and not on the CPU or a CUDA GPU")
    return TorchArray(data)


def wrap(data: Any) -> Array:
    if isinstance(data, np.ndarray):
        return Array(data)
    torch, cupy = sys.modules.get("torch"), sys.modules.get("cupy")
    if torch and isinstance(data, torch.Tensor):
        return wrap_tensor(data)
    if cupy and isinstance(data, cupy.ndarray):
        card = data.device.id
        return CupyArray(data, card, cupy.cuda.get_current_stream(card).ptr)
    raise TypeError(f"expected an array of NumPy, PyTorch or CuPy, not {type(data).__name__}")
