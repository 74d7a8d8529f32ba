"""The little that gpudyno needs of NumPy, PyTorch and CuPy. It imports neither of the last two."""

import sys
from contextlib import nullcontext
from typing import Any

import numpy as np


class Array:
    """A NumPy array, and the base of the others. `card` is None in host memory."""

    card: int | None = None
    stream = 0

    def __init__(self, data: Any) -> None:
        self.data = data

    @property
    def type_name(self) -> str:
        return str(self.data.dtype.name)

    @property
    def contiguous(self) -> bool:
        return bool(self.data.flags.c_contiguous)

    def dense(self, type_name: str) -> "Array":
        """Copies only where type, byte order, alignment or layout must change."""
        return Array(np.require(self.data, type_name, ["C", "A"]))

    def new_floats(self, shape: tuple[int, int]) -> "Array":
        return Array(np.empty(shape, np.float32))

    def lend(self) -> object:
        """For the native module, which works on the array's own current stream."""
        if self.card is None:
            return self.data
        # DLPack calls the default stream 1.
        with self.on_its_card():
            return self.data.__dlpack__(stream=self.stream or 1)

    def on_its_card(self) -> Any:
        return nullcontext()


class TorchArray(Array):
    def __init__(self, data: Any) -> None:
        super().__init__(data)
        self.torch = sys.modules["torch"]
        if data.requires_grad:
            raise ValueError("gpudyno computes no gradients: pass tensor.detach()")
        if data.device.type not in ("cpu", "cuda"):
            raise ValueError(f"the tensor is on {data.device}, and not on the CPU or a CUDA card")
        if data.is_cuda:
            self.card = data.device.index
            self.stream = self.torch.cuda.current_stream(data.device).cuda_stream

    @property
    def type_name(self) -> str:
        return str(self.data.dtype).removeprefix("torch.")

    @property
    def contiguous(self) -> bool:
        return bool(self.data.is_contiguous() and not self.data.is_conj())

    def dense(self, type_name: str) -> Array:
        plain = self.data.resolve_conj().resolve_neg()
        return TorchArray(plain.to(getattr(self.torch, type_name)).contiguous())

    def new_floats(self, shape: tuple[int, int]) -> Array:
        return TorchArray(self.data.new_empty(shape, dtype=self.torch.float32))

    def on_its_card(self) -> Any:
        return self.torch.cuda.device(self.card)


class CupyArray(Array):
    def __init__(self, data: Any) -> None:
        super().__init__(data)
        self.cupy = sys.modules["cupy"]
        self.card = data.device.id
        self.stream = self.cupy.cuda.get_current_stream(self.card).ptr

    def dense(self, type_name: str) -> Array:
        with self.on_its_card():
            return CupyArray(self.cupy.ascontiguousarray(self.data, type_name))

    def new_floats(self, shape: tuple[int, int]) -> Array:
        with self.on_its_card():
            return CupyArray(self.cupy.empty(shape, np.float32))

    def on_its_card(self) -> Any:
        return self.cupy.cuda.Device(self.card)


def wrap(data: object) -> Array:
    if isinstance(data, np.ndarray):
        return Array(data)
    if "torch" in sys.modules and isinstance(data, sys.modules["torch"].Tensor):
        return TorchArray(data)
    if "cupy" in sys.modules and isinstance(data, sys.modules["cupy"].ndarray):
        return CupyArray(data)
    raise TypeError(f"expected an array of NumPy, PyTorch or CuPy, not {type(data).__name__}")
