"""A worker of the tuner that runs inside Python. src/tune/trial/callables.cpp is the other end.

It only makes calls and moves their arrays. What to run, when, and what is right is decided there.
"""

import ctypes
import functools
import json
import os
import random
import sys
import traceback
import weakref
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from . import _native, _triton
from ._code import is_own
from ._memory import POISON, Library, dense_strides, is_array, library_of, overlap
from ._operands import (
    Operand,
    arguments_from,
    call_on_copies,
    held_shape,
    prepared,
    results_from,
    shape_of,
    type_of,
)
from ._shipping import unpack
from ._space import Space
from ._streams import with_late_streams

M_PERTURB = -6
Reply = dict[str, Any]
serving = False


@dataclass
class Setting:
    """What a worker is told, beside the three callables."""

    sizes: dict[str, Any]
    space: Space
    operands: list[Operand]
    gpu: int | None
    pinned: bool  # Configurations go to an @triton.autotune, and not to the callable.
    left_out: set[str]  # Launch options that the callable does not take.


class UnsupportedError(Exception):
    """The configuration or the size is not possible, which is no fault."""


class Worker:
    def __init__(self, folder: Path) -> None:
        things = unpack(folder / "callables")
        self.folder = folder
        self.kernel, self.reference = things["the kernel"], things["the reference"]
        self.inputs = things["inputs"]
        self.setting: Setting = things["params or where"]
        self.operands = self.setting.operands
        self.pin = _triton.Pin() if self.setting.pinned else None
        self.library = Library()
        self.made: dict[tuple[str, bool], list[Any]] = {}
        self.result_shapes: dict[str, list[tuple[int, ...]]] = {}
        self.views: dict[tuple[str, int], Any] = {}
        self.answers: list[weakref.ref[Any]] = []
        self.builds: dict[str, list[Any]] = {}
        self.sizes: dict[str, Any] = {}
        self.key = ""
        self.arguments: list[Any] = []
        self.owners: Any = None
        self.bound: Callable[[], Any] = tuple
        self.returned: Any = None
        if self.setting.gpu is not None and "torch" in sys.modules:
            sys.modules["torch"].cuda.set_device(self.setting.gpu)
        if self.setting.gpu is not None and "cupy" in sys.modules:
            sys.modules["cupy"].cuda.Device(self.setting.gpu).use()

    def given(self, sizes: dict[str, Any], first: bool = True) -> list[Any]:
        key = (repr(sizes), first)
        if key in self.made:
            return self.made[key]
        if len(self.made) > 2:
            timed = next(iter(self.made))[0]
            self.made = {one: made for one, made in self.made.items() if one[0] == timed}
        random.seed(first)
        np.random.seed(first)
        if "torch" in sys.modules:
            sys.modules["torch"].manual_seed(first)
        if "cupy" in sys.modules and self.setting.gpu is not None:
            sys.modules["cupy"].random.seed(int(first))
        made = arguments_from(self.inputs(**{**self.setting.sizes, **sizes}))
        for operand in self.operands:
            if (at := operand.position) is not None:
                made[at] = prepared(made[at], operand.in_place)
                self.library = library_of(made[at])
        self.library.settle()
        if not first:
            # Arrays may depend on each other and on the numbers beside them, so all change or none.
            usual = self.given(sizes)
            if list(map(outline_of, made)) != list(map(outline_of, usual)):
                made = usual
        self.made[key] = made
        return made

    def written(self, arguments: list[Any]) -> list[Any]:
        return [arguments[one.position or 0] for one in self.operands if one.in_place]

    def shapes(self, sizes: dict[str, Any]) -> Reply:
        given = self.given(sizes)
        self.bind(sizes, [])
        self.call_reference()
        shapes = [
            shape_of(one)
            for one in results_from(self.returned, self.written(self.arguments), "the reference")
        ]
        self.forget(release=True)
        if any(0 in shape for shape in shapes):
            raise UnsupportedError("the reference returns an empty array")
        self.result_shapes[repr(sizes)] = shapes
        return {
            "shapes": [
                list(shapes[one.result or 0]) or [1]
                if one.position is None
                else held_shape(given[one.position])
                for one in self.operands
            ]
        }

    def make_inputs(self, sizes: dict[str, Any]) -> None:
        self.given(sizes)

    def give(self, sizes: dict[str, Any], operand: int, first: bool, address: int) -> None:
        array = self.given(sizes, first)[self.operands[operand].position or 0]
        library = library_of(array)
        library.raw(address, library.extent(array)[1])[...] = library.bytes_of(array)

    def forget(self, release: bool = False) -> None:
        """Spoils the last call's results, so that they are no use to whoever gets them."""
        self.library.settle()
        held = [
            one for made in (self.arguments, *self.made.values()) for one in made if is_array(one)
        ]
        for result in arguments_from(self.returned):
            if (
                not is_array(result)
                or 0 in result.shape
                or any(overlap(result, one) for one in held)
            ):
                continue
            library = library_of(result)
            if min(library.strides(result), default=0) >= 0 and (
                not isinstance(result, np.ndarray) or result.flags.writeable
            ):
                library.bytes_of(result)[...] = POISON
        result = self.returned = self.owners = None
        self.arguments, self.bound = [], tuple
        self.library.spoil_free_memory()
        self.library.settle()
        if release:
            self.library.release_free_memory()

    def keywords(self, sizes: dict[str, Any], digits: list[int]) -> dict[str, Any]:
        space = self.setting.space
        if not space.admits(digits, {**self.setting.sizes, **sizes}):
            raise UnsupportedError("'where' does not admit it")
        if self.pin:
            self.pin.config = space.configs[tuple(digits)]
            return {}
        return {
            name: one
            for name, one in space.configuration(digits).items()
            if name not in self.setting.left_out
        }

    def bind(
        self, sizes: dict[str, Any], addresses: list[int], digits: list[int] | None = None
    ) -> None:
        self.forget()
        arguments = list(self.given(sizes))
        if len(self.views) > 16 * len(self.operands):
            self.views.clear()
        for index, (operand, address) in enumerate(zip(self.operands, addresses, strict=False)):
            if (at := operand.position) is None:
                continue
            # The same objects each time, as a program would pass.
            key = (repr((sizes, index)), address)
            if key not in self.views:
                self.views[key] = library_of(arguments[at]).like(address, arguments[at])
            arguments[at] = self.views[key]
            if getattr(arguments[at], "requires_grad", False):
                arguments[at].grad = None
        self.sizes, self.key = sizes, ""
        if digits is None:
            if self.pin:
                self.pin.config = None
            _, arguments, self.owners = call_on_copies(lambda *_: None, arguments)
            self.bound = functools.partial(self.reference, *arguments)
        else:
            self.bound = functools.partial(self.kernel, *arguments, **self.keywords(sizes, digits))
            self.key = repr((sizes, digits))
            if self.key not in self.builds:
                self.bound = functools.partial(self.first_call, self.bound)
        self.arguments = arguments

    def delay_other_streams(self) -> None:
        self.bound = functools.partial(with_late_streams, self.bound)

    def first_call(self, call: Callable[[], Any]) -> Any:
        with _triton.launches_noted(self.builds.setdefault(self.key, [])):
            return call()

    def call_reference(self) -> None:
        """Meanwhile the C library spoils the host memory that is freed."""
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(M_PERTURB, POISON)
        try:
            self.returned = self.bound()
            self.library.settle()
        finally:
            mallopt(M_PERTURB, 0)

    def store(self, operand: Operand, address: int, type_name: str, result: Any) -> None:
        if operand.position is None:
            library, shape = self.library, shape_of(result)
            to = library.view(address, shape, dense_strides(shape), type_name)
        else:
            library = library_of(self.arguments[operand.position])
            to = library.like(address, self.arguments[operand.position], type_name)
        library.assign(to, result)

    def answer(self, addresses: list[int]) -> None:
        self.call_reference()
        results = results_from(self.returned, self.written(self.arguments), "the reference")
        if [shape_of(one) for one in results] != self.result_shapes[repr(self.sizes)]:
            raise UnsupportedError("the shape of its result depends on the data")
        for operand, address in zip(self.operands, addresses, strict=True):
            if address:
                own = self.arguments[operand.position or 0]
                self.store(
                    operand,
                    address,
                    operand.answer_type,
                    own if operand.result is None else results[operand.result],
                )
        self.answers = [one for one in self.answers if one() is not None]
        self.answers += [weakref.ref(one) for one in results if is_array(one)]
        del results, own
        self.forget(release=True)

    def collect(self, addresses: list[int]) -> Reply:
        wanted = [
            (one, address)
            for one, address in zip(self.operands, addresses, strict=True)
            if one.position is None
        ]
        try:
            results = results_from(self.returned, self.written(self.arguments), "the kernel")
        except TypeError as error:
            return {"fault": str(error), "misfit": True}
        # It may also return copies of what it has changed in place.
        if len(results) == len(wanted) + len(self.written(self.arguments)):
            results = results[len(results) - len(wanted) :]
        if len(results) != len(wanted):
            advice = "; name the arrays that it writes in in_place" * (not results)
            fault = (
                f"the kernel returns {len(results)} arrays and the reference {len(wanted)}{advice}"
            )
            return {"fault": fault, "misfit": True}
        misfits = [
            self.misfit(one, result) for (one, _), result in zip(wanted, results, strict=True)
        ]
        if any(misfits):
            return {"fault": "; ".join(filter(None, misfits)), "misfit": True}
        for (operand, address), result in zip(wanted, results, strict=True):
            kept = (one() for one in self.answers)
            if is_array(result) and any(one is not None and overlap(result, one) for one in kept):
                return {"fault": "it returns the reference's memory"}
            self.store(operand, address, operand.type, result)
        return {}

    def misfit(self, operand: Operand, result: Any) -> str:
        shape = self.result_shapes[repr(self.sizes)][operand.result or 0]
        its = f"the kernel's {operand.name}"
        if shape_of(result) != shape:
            return f"{its} has the shape {shape_of(result)}, and the reference's {shape}"
        own = type_of(result)
        if own in operand.accepted or (
            not is_array(result) and own[:3] == operand.type.lstrip("bu")[:3]
        ):
            return ""
        if own in operand.other_types:
            (self.folder / f"{operand.name}.type").write_text(own)
        return f"{its} has the type {own}, and the reference's {operand.answer_type}"

    def settle(self) -> None:
        self.library.settle()

    def launched(self) -> Reply:
        halves = any(one.type.endswith("float16") for one in self.operands)
        on_gpu = self.setting.gpu is not None
        return _triton.facts_of(self.builds.get(self.key, [])) or {
            "library_in_16_bits": halves and on_gpu
        }

    def warm_up(self, sizes: dict[str, Any], digits: list[int]) -> None:
        try:
            kernel = functools.partial(self.kernel, **self.keywords(sizes, digits))
            self.owners = call_on_copies(kernel, self.given(sizes))
        except BaseException:
            return


def outline_of(value: Any) -> Any:
    return (
        (tuple(value.shape), library_of(value).strides(value)) if is_array(value) else repr(value)
    )


def describe(error: BaseException) -> str:
    """On one line, with the place in the user's own code."""
    text = " ".join(str(error).split())
    if len(text) > 400:
        text = f"{text[:150]} ... {text[-250:]}"
    own = [one for one in traceback.extract_tb(error.__traceback__) if is_own(one.filename)]
    place = f" ({os.path.basename(own[-1].filename)}:{own[-1].lineno})" if own else ""
    return f"{type(error).__name__}{': ' * bool(text)}{text}{place}"


def reply_to(error: BaseException, worker: Worker) -> str:
    if isinstance(error, UnsupportedError):
        return json.dumps({"raised": str(error), "kind": "unsupported"})
    beyond = type(error).__name__ in ("OutOfResources", "OutOfMemoryError", "MemoryError")
    kind = "unsupported" if beyond else "exception"
    try:
        worker.settle()
    except Exception:
        kind = "failure"
    text = describe(error).split(" Search for `cuda")[0].split(" CUDA kernel errors might")[0]
    return json.dumps({"raised": text, "kind": kind})


def main() -> None:
    global serving
    serving = True
    folder, _, parent = sys.argv[1:]
    if not _native.follow_parent(parent):
        return
    try:
        worker = Worker(Path(folder))
    except BaseException as error:
        refusal = json.dumps({"raised": str(error), "kind": "input"})
        os._exit(_native.serve(parent, lambda _: refusal, lambda: refusal))

    def ask(text: str) -> str:
        request = json.loads(text)
        try:
            return json.dumps(getattr(worker, request.pop("action"))(**request) or {})
        except BaseException as error:
            return reply_to(error, worker)

    def call() -> str:
        try:
            worker.returned = worker.bound()
        except BaseException as error:
            return reply_to(error, worker)
        return ""

    os._exit(_native.serve(parent, ask, call))
