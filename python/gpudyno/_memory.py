"""Arrays of NumPy, PyTorch and CuPy as memory that the tuner can fill, watch and spoil."""

import ctypes
import sys
from types import SimpleNamespace
from typing import Any

import numpy as np

from ._arrays import name_of

TYPES = {
    "float16": "f16", "bfloat16": "bf16", "float32": "f32", "float64": "f64",
    "complex64": "c32", "complex128": "c64", "bool": "u8",
    "int8": "i8", "int16": "i16", "int32": "i32", "int64": "i64",
    "uint8": "u8", "uint16": "u16", "uint32": "u32", "uint64": "u64",
}  # fmt: skip
POISON = 0xFF


class Library:
    """NumPy, and the base of the others. `gpu` is None for host memory."""

    def __init__(self, gpu: int | None = None) -> None:
        self.gpu = gpu

    def raw(self, address: int, size: int) -> Any:
        return np.asarray(memoryview((ctypes.c_uint8 * size).from_address(address)))

    def address(self, array: Any) -> int:
        return int(array.__array_interface__["data"][0])

    def strides(self, array: Any) -> tuple[int, ...]:
        """In elements."""
        return tuple(stride // array.itemsize for stride in array.strides)

    def plain(self, array: Any, dense: bool = False) -> Any:
        """Copies only what cannot be described by a start and rising strides."""
        odd = any(stride < 0 or stride % array.itemsize for stride in array.strides)
        return array.copy() if odd or dense else array

    def view(self, address: int, shape: Any, strides: Any, type_name: str) -> Any:
        dtype = np.dtype(type_name)
        memory = self.raw(address, reach(shape, strides) * dtype.itemsize)
        return np.ndarray(shape, dtype, memory, 0, [one * dtype.itemsize for one in strides])

    def assign(self, to: Any, source: Any) -> None:
        with np.errstate(all="ignore"):
            to[...] = library_of(source).to_host(source) if is_array(source) else source

    def to_host(self, array: Any) -> Any:
        return array

    def new_bytes(self, size: int) -> Any:
        return np.empty(size, np.uint8)

    def settle(self) -> None:
        """Waits for all streams."""

    def spoil_free_memory(self) -> None:
        """So that `empty` cannot hand a kernel an earlier answer."""

    def release_free_memory(self) -> None:
        """Of the library's own pool. CuPy's does not list its blocks, so it has only this."""

    def free_bytes(self) -> int:
        with open("/proc/meminfo") as lines:
            return 1024 * next(int(one.split()[1]) for one in lines if "MemAvailable" in one)

    def extent(self, array: Any) -> tuple[int, int]:
        """Where its memory starts, and how many bytes lie between its ends."""
        return self.address(array), reach(array.shape, self.strides(array)) * array.itemsize

    def bytes_of(self, array: Any) -> Any:
        return self.raw(*self.extent(array))

    def like(self, address: int, array: Any, type_name: str | None = None) -> Any:
        name = type_name or name_of(array.dtype)
        return self.view(address, array.shape, self.strides(array), name)

    def clone(self, array: Any) -> tuple[Any, Any]:
        """A copy with the same strides, and what owns its memory."""
        owner = self.new_bytes(self.extent(array)[1])
        owner[...] = self.bytes_of(array)
        return self.like(self.address(owner), array), owner


class Torch(Library):
    def __init__(self, gpu: int | None) -> None:
        super().__init__(gpu)
        self.torch = sys.modules["torch"]
        self.device = "cpu" if gpu is None else f"cuda:{gpu}"

    def raw(self, address: int, size: int) -> Any:
        if self.gpu is None:
            return self.torch.from_numpy(super().raw(address, size))
        interface = {"shape": (size,), "typestr": "|u1", "data": (address, False), "version": 2}
        memory = SimpleNamespace(__cuda_array_interface__=interface)
        return self.torch.as_tensor(memory, device=self.device)

    def address(self, array: Any) -> int:
        return int(array.data_ptr())

    def strides(self, array: Any) -> tuple[int, ...]:
        return tuple(array.stride())

    def plain(self, array: Any, dense: bool = False) -> Any:
        array = array.resolve_conj().resolve_neg()
        return array.contiguous() if dense else array

    def view(self, address: int, shape: Any, strides: Any, type_name: str) -> Any:
        dtype = getattr(self.torch, type_name)
        memory = self.raw(address, reach(shape, strides) * dtype.itemsize)
        return memory.view(dtype).as_strided(shape, strides).detach()

    def like(self, address: int, array: Any, type_name: str | None = None) -> Any:
        tensor = super().like(address, array, type_name)
        return tensor.requires_grad_() if array.requires_grad and not type_name else tensor

    def assign(self, to: Any, source: Any) -> None:
        # A bare number would otherwise be rounded to the default type on its way.
        tensor = self.torch.as_tensor(source if is_array(source) else np.asarray(source))
        to.detach().copy_(tensor.detach())

    def to_host(self, array: Any) -> Any:
        array = array.detach().cpu()
        return (array.float() if array.dtype == self.torch.bfloat16 else array).numpy()

    def new_bytes(self, size: int) -> Any:
        return self.torch.empty(size, dtype=self.torch.uint8, device=self.device)

    def settle(self) -> None:
        if self.gpu is not None:
            self.torch.cuda.synchronize(self.gpu)

    def spoil_free_memory(self) -> None:
        cuda = self.torch.cuda
        if self.gpu is None or cuda.get_allocator_backend() != "native":
            return
        for segment in cuda.memory_snapshot():
            for block in segment["blocks"]:
                if block["state"] == "inactive" and segment["device"] == self.gpu:
                    self.raw(block["address"], block["size"]).fill_(POISON)

    def release_free_memory(self) -> None:
        if self.gpu is not None:
            self.torch.cuda.empty_cache()

    def free_bytes(self) -> int:
        if self.gpu is None:
            return super().free_bytes()
        return int(self.torch.cuda.mem_get_info(self.gpu)[0])


class Cupy(Library):
    def __init__(self, gpu: int) -> None:
        super().__init__(gpu)
        self.cupy = sys.modules["cupy"]

    def raw(self, address: int, size: int) -> Any:
        return self.view(address, (size,), (1,), "uint8")

    def address(self, array: Any) -> int:
        return int(array.data.ptr)

    def view(self, address: int, shape: Any, strides: Any, type_name: str) -> Any:
        cuda, dtype = self.cupy.cuda, np.dtype(type_name)
        memory = cuda.UnownedMemory(address, reach(shape, strides) * dtype.itemsize, None, self.gpu)
        steps = tuple(one * dtype.itemsize for one in strides)
        return self.cupy.ndarray(tuple(shape), dtype, cuda.MemoryPointer(memory, 0), steps)

    def assign(self, to: Any, source: Any) -> None:
        to[...] = self.cupy.asarray(source)

    def to_host(self, array: Any) -> Any:
        return array.get()

    def new_bytes(self, size: int) -> Any:
        return self.cupy.empty(size, np.uint8)

    def settle(self) -> None:
        self.cupy.cuda.Device(self.gpu).synchronize()

    def release_free_memory(self) -> None:
        self.cupy.get_default_memory_pool().free_all_blocks()

    def free_bytes(self) -> int:
        return int(self.cupy.cuda.Device(self.gpu).mem_info[0])


def reach(shape: Any, strides: Any) -> int:
    """How many elements lie from an array's first to its last."""
    return 1 + sum((int(n) - 1) * abs(int(step)) for n, step in zip(shape, strides, strict=True))


def is_array(value: Any) -> bool:
    torch, cupy = sys.modules.get("torch"), sys.modules.get("cupy")
    return bool(
        isinstance(value, np.ndarray)
        or (torch and isinstance(value, torch.Tensor))
        or (cupy and isinstance(value, cupy.ndarray))
    )


def library_of(array: Any) -> Library:
    if isinstance(array, np.ndarray):
        return Library()
    if not hasattr(array, "is_cuda"):
        return Cupy(array.device.id)
    if not (array.is_cuda or array.is_cpu):
        raise ValueError(f"a tensor is on {array.device}, and not on the CPU or a CUDA GPU")
    return Torch(array.get_device() if array.is_cuda else None)


def overlap(first: Any, second: Any) -> bool:
    (a, a_size), (b, b_size) = (library_of(one).extent(one) for one in (first, second))
    return a < b + b_size and b < a + a_size


def dense_strides(shape: Any) -> list[int]:
    return [int(np.prod(shape[axis + 1 :])) for axis in range(len(shape))]


def memory_shape(array: Any) -> list[int]:
    """Its extents in the order of memory; or its reach, if it has gaps or repeats."""
    strides = library_of(array).strides(array)
    extents = [int(n) for _, n in sorted(zip(strides, array.shape, strict=True), reverse=True)]
    span = reach(array.shape, strides)
    return extents if extents and span == np.prod(extents) else [span]
