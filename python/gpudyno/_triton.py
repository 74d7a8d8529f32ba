"""What gpudyno knows of Triton. It never imports it first."""

import importlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

LAUNCH_OPTIONS = ("num_warps", "num_stages", "num_ctas", "maxnreg")
JIT_OPTIONS = ("do_not_specialize", "do_not_specialize_on_alignment", "debug", "noinline")


def is_a(value: Any, module: str, name: str) -> bool:
    kind = getattr(sys.modules.get("triton.runtime." + module), name, None)
    return kind is not None and isinstance(value, kind)


def is_config(value: Any) -> bool:
    return is_a(value, "autotuner", "Config")


def is_autotuner(value: Any) -> bool:
    return is_a(value, "autotuner", "Autotuner")


def keywords_of(config: Any) -> dict[str, Any]:
    options = {name: getattr(config, name, None) for name in LAUNCH_OPTIONS}
    return {**config.kwargs, **{name: one for name, one in options.items() if one is not None}}


def decorate(decorator: str, function: Any, options: dict[str, Any]) -> Any:
    return getattr(importlib.import_module("triton"), decorator)(function, **options)


def reduction_of(value: Any) -> Any:
    """How a worker makes a kernel again, which holds locks and builds; or None for other things."""
    if is_a(value, "jit", "ConstexprFunction"):
        return decorate, ("constexpr_function", value.fn, {})
    if not is_a(value, "jit", "JITFunction"):
        return None
    options = {name: getattr(value, name) for name in JIT_OPTIONS if getattr(value, name, None)}
    return decorate, ("jit", value.fn, options)


class Pin:
    """Has a kernel under @triton.autotune run one given Config, as if its list had no other."""

    def __init__(self) -> None:
        self.config: Any = None
        autotuner = sys.modules["triton.runtime.autotuner"].Autotuner
        run = autotuner.run

        def pinned(tuner: Any, *arguments: Any, **keywords: Any) -> Any:
            own = tuner.configs
            if self.config is not None and shares_parameters(tuner, self.config):
                tuner.configs = [self.config]
            try:
                return run(tuner, *arguments, **keywords)
            finally:
                tuner.configs = own

        autotuner.run = pinned


def shares_parameters(autotuner: Any, config: Any) -> bool:
    return any(one.kwargs.keys() == config.kwargs.keys() for one in autotuner.configs)


@contextmanager
def launches_noted(builds: list[Any]) -> Iterator[None]:
    """Adds the build of each kernel that is launched meanwhile."""
    kind = getattr(sys.modules.get("triton.runtime.jit"), "JITFunction", None)
    if kind is None:
        yield
        return
    run = kind.run

    def noted(*arguments: Any, **keywords: Any) -> Any:
        builds.append(run(*arguments, **keywords))
        return builds[-1]

    kind.run = noted
    try:
        yield
    finally:
        kind.run = run


def facts_of(builds: list[Any]) -> dict[str, Any]:
    """Of the one that uses tensor cores, or else the most registers."""
    builds = [one for one in builds if hasattr(one, "n_regs") and "ptx" in one.asm]
    if not builds:
        return {}
    build = max(builds, key=lambda one: ("mma" in one.asm["ptx"], one.n_regs))
    facts = {"registers": build.n_regs, "spill_bytes": 4 * build.n_spills}
    return {"name": build.name, "ptx": build.asm["ptx"], **facts}
