"""KernelBench's form: the classes Model and ModelNew, get_inputs() and get_init_inputs()."""

import hashlib
import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ._shipping import module_from_file

SEED = 42
# PyTorch lets cuDNN cut f32 to tf32, whose ULP is 2**13 times larger.
TF32_ULP = 2**16


def names_in(holder: Any) -> Mapping[str, Any]:
    """Of a file, a module or a dict; or beside a class."""
    if isinstance(holder, str | os.PathLike):
        path = Path(holder).resolve()
        name = "gpudyno_model_" + hashlib.sha256(bytes(path) + path.read_bytes()).hexdigest()[:12]
        return vars(module_from_file(name, str(path)))
    if isinstance(holder, type):
        return getattr(vars(holder).get("forward"), "__globals__", {})
    return holder if isinstance(holder, Mapping) else getattr(holder, "__dict__", {})


def is_model(kernel: Any) -> bool:
    if isinstance(kernel, type):
        return hasattr(kernel, "forward")
    return isinstance(kernel, str | os.PathLike) or (
        not callable(kernel) and "ModelNew" in names_in(kernel)
    )


def placed(value: Any) -> Any:
    torch = sys.modules["torch"]
    movable = isinstance(value, torch.Tensor | torch.nn.Module) and torch.cuda.is_available()
    return value.cuda() if movable else value


class Models:
    """Both are built where they are first called, from one seed and with the same weights."""

    def __init__(self, kernel: Any, reference: Any, inputs: Any, init_inputs: Any) -> None:
        names = {**names_in(kernel), **(names_in(reference) if reference is not None else {})}
        if not isinstance(kernel, type):
            kernel = names_in(kernel).get("ModelNew")
        self.classes: dict[str, Any] = {
            "ModelNew": kernel,
            "Model": reference if isinstance(reference, type) else names.get("Model"),
        }
        self.get_inputs: Any = inputs or names.get("get_inputs")
        self.get_init_inputs: Any = init_inputs or names.get("get_init_inputs", list)
        for name, found in (*self.classes.items(), ("get_inputs", self.get_inputs)):
            if not callable(found):
                raise ValueError(f"neither the kernel's nor the reference's module has {name}")
        self.built: dict[str, Any] = {}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"built": {}}

    def model(self, name: str) -> Any:
        if name not in self.built:
            torch = sys.modules["torch"]
            gpus = [torch.cuda.current_device()] if torch.cuda.is_available() else []
            with torch.random.fork_rng(gpus):
                torch.manual_seed(SEED)
                arguments = [placed(one) for one in self.get_init_inputs()]
                torch.manual_seed(SEED)
                model = placed(self.classes[name](*arguments))
            if name == "ModelNew":
                own, weights = model.state_dict(), self.model("Model").state_dict()
                if {key: one.shape for key, one in own.items()} == {
                    key: one.shape for key, one in weights.items()
                }:
                    model.load_state_dict(weights)
            self.built[name] = model
        return self.built[name]

    def inputs(self, **sizes: Any) -> list[Any]:
        return [placed(one) for one in self.get_inputs(**sizes)]

    def usual_max_ulp(self) -> float | None:
        torch = sys.modules["torch"]
        layers = (torch.nn.modules.conv._ConvNd, torch.nn.RNNBase)
        coarse = any(
            isinstance(layer, layers) and weight.is_cuda and weight.dtype == torch.float32
            for layer in self.model("Model").modules()
            for weight in layer.parameters(recurse=False)
        )
        return TF32_ULP if coarse else None


class Forward:
    def __init__(self, models: Models, name: str) -> None:
        self.models = models
        self.__name__ = name

    def __call__(self, *arguments: Any) -> Any:
        with sys.modules["torch"].no_grad():
            return self.models.model(self.__name__)(*arguments)
