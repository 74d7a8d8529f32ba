"""What a worker needs of PyTorch: its settings, compiled callables and operators.

It never imports PyTorch first.
"""

import contextlib
import functools
import importlib
import inspect
import operator
import pickle
import sys
from collections.abc import Mapping
from types import FunctionType
from typing import Any

COMPILER_CONFIGS = ("torch._dynamo.config", "torch._inductor.config")
# Past its limit of 8, torch.compile quietly runs the eager code, which would be checked instead.
RECOMPILES = 1_000_000


def is_a(value: Any, module: str, name: str) -> bool:
    kind = getattr(sys.modules.get(module), name, None)
    return kind is not None and isinstance(value, kind)


def settings() -> dict[str, Any]:
    """Those that change answers or the compiler's code."""
    torch = sys.modules.get("torch")
    if torch is None:
        return {}
    found: dict[str, Any] = {"dtype": str(torch.get_default_dtype()).removeprefix("torch.")}
    found["device"] = str(torch.get_default_device())
    # These refuse to answer once the newer switches have been used.
    with contextlib.suppress(RuntimeError):
        found["precision"] = torch.get_float32_matmul_precision()
        found["tf32"] = torch.backends.cudnn.allow_tf32
    found["libraries"] = sorted(torch.ops.loaded_libraries)
    found["compiler"] = [
        (module, name, value)
        for module in COMPILER_CONFIGS
        if hasattr(sys.modules.get(module), "_get_dict")
        for name, value in sys.modules[module]._get_dict(skip_default=True).items()
        if isinstance(value, int | float | str)
    ]
    return found


def apply_settings(found: Mapping[str, Any]) -> None:
    torch = importlib.import_module("torch")
    torch.set_default_dtype(getattr(torch, found["dtype"]))
    if found["device"] != "cpu":
        torch.set_default_device(found["device"])
    if "tf32" in found:
        torch.set_float32_matmul_precision(found["precision"])
        torch.backends.cudnn.allow_tf32 = found["tf32"]
    for file in found["libraries"]:
        torch.ops.load_library(file)
    for module, name, value in found["compiler"]:
        setattr(importlib.import_module(module), name, value)


def allow_recompiles() -> None:
    config = sys.modules.get(COMPILER_CONFIGS[0])
    for name in ("cache_size_limit", "accumulated_cache_size_limit"):
        if hasattr(config, name):
            setattr(config, name, RECOMPILES)


def compiler_of(value: Any) -> Any:
    """The decorator that torch.compile applied to make this function or module, or None."""
    if is_a(value, "torch._dynamo.eval_frame", "OptimizedModule"):
        return value.dynamo_ctx
    if not isinstance(value, FunctionType) or "get_compiler_config" not in vars(value):
        return None
    # A decorator on top of it copies that attribute.
    if value.__code__.co_filename != vars(value)["get_compiler_config"].__code__.co_filename:
        return None
    return inspect.getclosurevars(vars(value)["get_compiler_config"]).nonlocals.get("self")


def options_of(compiler: Any) -> dict[str, Any]:
    backend = compiler.callback
    while inner := getattr(backend, "_torchdynamo_orig_backend", None) or getattr(
        backend, "_torchdynamo_orig_callable", None
    ):
        backend = inner
    fullgraph = getattr(compiler, "fullgraph", False)
    return {"backend": backend, "nopython": fullgraph, "dynamic": compiler._dynamic}


def options_text(value: Any) -> str:
    """Tells apart two compilations of one callable; empty for what torch.compile did not make."""
    compiler = compiler_of(value)
    if not is_a(compiler, "torch._dynamo.eval_frame", "OptimizeContext"):
        return ""
    options = options_of(compiler)
    backend = options.pop("backend")
    given = getattr(backend, "config", None) or getattr(backend, "kwargs", {})
    plain = {name: one for name, one in given.items() if isinstance(one, int | float | str)}
    return repr((getattr(backend, "compiler_name", ""), plain, options))


def make_compiler(options: dict[str, Any]) -> Any:
    return importlib.import_module("torch._dynamo").optimize(**options)


def find_operator(path: str) -> Any:
    return functools.reduce(getattr, path.split("."), importlib.import_module("torch").ops)


def reduction_of(value: Any) -> Any:
    """How a worker makes again what holds the compiler's state; or None for other things."""
    if is_a(value, "torch._dynamo.eval_frame", "OptimizeContext"):
        return make_compiler, (options_of(value),)
    if is_a(value, "torch._ops", "OpOverloadPacket") or is_a(value, "torch._ops", "OpOverload"):
        return find_operator, (str(value),)
    if is_a(value, "torch.nn", "Module"):
        # Module.compile() leaves this behind, and pickling would drop it.
        if (call := vars(value).get("_compiled_call_impl")) is None:
            return None
        make, arguments, state, *_ = value.__reduce_ex__(pickle.HIGHEST_PROTOCOL)
        return make, arguments, state | {"_compiled_call_impl": call}
    if (compiler := compiler_of(value)) is None:
        return None
    function = value.__wrapped__
    # PyTorch puts a frame of its own round what it would not trace by itself.
    if getattr(function, "__globals__", {}).get("__name__") == "torch._dynamo.external_utils":
        function = function.__wrapped__
    return operator.call, (compiler, function)
