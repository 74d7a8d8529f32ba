"""Takes callables to a worker: by name where a module has them, and otherwise by value."""

import functools
import importlib
import importlib.machinery
import importlib.util
import io
import linecache
import marshal
import os
import pickle
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

from . import _pytorch, _triton
from ._code import extension_file_of, is_own


def module_from_file(name: str, file: str) -> ModuleType:
    if name in sys.modules:
        return sys.modules[name]
    spec = importlib.util.spec_from_file_location(name, file)
    if spec is None or spec.loader is None:
        raise ValueError(f"{file} is not a Python module")
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except BaseException:
        del sys.modules[name]
        raise
    return module


def cached(function: Any, parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)


def own_modules() -> Iterator[tuple[str, ModuleType, str]]:
    for name, module in list(sys.modules.items()):
        file = vars(module).get("__file__") if isinstance(module, ModuleType) else None
        if is_own(file) and os.path.isabs(str(file)) and module.__name__ == name != "__main__":
            yield name, module, str(file)


def is_importable(name: str, file: str) -> bool:
    parent = name.rpartition(".")[0]
    folders = list(getattr(sys.modules.get(parent), "__path__", ())) if parent else None
    if parent and not importlib.machinery.PathFinder.find_spec(name.partition(".")[0]):
        return False
    spec = importlib.machinery.PathFinder.find_spec(name, folders)
    return spec is not None and os.path.abspath(spec.origin or "") == file


def has_own_name(function: Any) -> bool:
    """Whether its module has this very object under its name, as after a decorator."""
    module = sys.modules.get(getattr(function, "__module__", ""))
    return getattr(module, function.__qualname__, None) is function


def function_from_file(module: str, file: str, name: str) -> Any:
    return getattr(module_from_file(module, file), name)


def pack(things: Mapping[str, Any], file: Path, with_torch: bool) -> None:
    """Raises a TypeError that names the thing which cannot travel."""
    cloudpickle = importlib.import_module("cloudpickle")
    sources: dict[str, list[str]] = {}
    scripts: dict[str, FunctionType] = {}  # One function of each module that goes by value.

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc,name-defined]
        def reducer_override(self, value: Any) -> Any:
            # cloudpickle 3.1.3 drops the file's name, by which Triton finds a kernel's text.
            if isinstance(value, CodeType):
                return marshal.loads, (marshal.dumps(value),)
            if isinstance(value, FunctionType) and not os.path.isfile(
                name := value.__code__.co_filename
            ):
                sources[name] = linecache.getlines(name)  # Triton reads its kernels' text.
            if isinstance(value, FunctionType) and value.__globals__.get("__name__") in by_value:
                scripts.setdefault(value.__globals__["__name__"], value)
            if (
                isinstance(value, ModuleType)
                and str(vars(value).get("__file__")).endswith(".so")
                and is_own(value.__file__)
                and "." not in value.__name__
            ):
                return module_from_file, (value.__name__, value.__file__)
            # PyTorch's settings are modules of classes of their own, which cloudpickle refuses.
            if (
                isinstance(value, ModuleType)
                and type(value) is not ModuleType
                and sys.modules.get(value.__name__) is value
            ):
                return importlib.import_module, (value.__name__,)
            if isinstance(value, functools._lru_cache_wrapper) and value.__module__ in by_value:
                return cached, (value.__wrapped__, value.cache_parameters())
            if extension := extension_file_of(value):
                return function_from_file, (value.__module__, extension, value.__name__)
            if (
                isinstance(value, FunctionType)
                and value.__module__ not in by_value
                and has_own_name(value)
            ):
                return super().reducer_override(value)
            return (
                _triton.reduction_of(value)
                or _pytorch.reduction_of(value)
                or super().reducer_override(value)
            )

    by_value, by_file = {"__main__"}, {}
    registered = cloudpickle.list_registry_pickle_by_value()
    added = []
    for name, module, path in own_modules():
        # To import a module that is still being imported would be to start tuning again.
        running = getattr(module.__spec__, "_initializing", False)
        if running or ("." in name and not is_importable(name, path)):
            by_value.add(name)
            added += [module] * (name not in registered)
        elif not is_importable(name, path):
            by_file[name] = path
    payload = io.BytesIO()
    for module in added:
        cloudpickle.register_pickle_by_value(module)
    try:
        # One pickler, so that what they share stays shared.
        pickler = Pickler(payload)
        for name, thing in things.items():
            try:
                pickler.dump(thing)
            except Exception as error:
                raise TypeError(
                    f"{name} cannot reach a worker process: {error}. Define it at the top of a "
                    "module that can be imported, or make that object inside the function"
                ) from error
        pickler.dump(scripts)
    finally:
        for module in added:
            cloudpickle.unregister_pickle_by_value(module)
    settings = _pytorch.settings() if with_torch else {}
    setting = (sys.path, sys.argv, by_file, sources, settings, list(things))
    file.write_bytes(pickle.dumps(setting) + payload.getvalue())


class FileFinder:
    """For modules that were loaded from a path."""

    def __init__(self, files: Mapping[str, str]) -> None:
        self.files = files

    def find_spec(self, name: str, *_: object) -> importlib.machinery.ModuleSpec | None:
        file = self.files.get(name)
        return importlib.util.spec_from_file_location(name, file) if file else None


def unpack(file: Path) -> dict[str, Any]:
    things = {}
    with file.open("rb") as stream:
        sys.path[:], sys.argv[:], by_file, sources, settings, names = pickle.load(stream)
        sys.meta_path.insert(0, FileFinder(by_file))
        for name, lines in sources.items():
            if lines:
                linecache.cache[name] = (sum(map(len, lines)), None, lines, name)
        if settings:
            _pytorch.apply_settings(settings)
        unpickler = pickle.Unpickler(stream)
        for name in names:
            try:
                things[name] = unpickler.load()
            except Exception as error:
                cause = f"{type(error).__name__}: {error}"
                raise TypeError(f"{name} cannot reach a worker process: {cause}") from error
        # torch.compile looks a function's globals up in its module.
        for name, function in unpickler.load().items():
            vars(sys.modules.setdefault(name, ModuleType(name))).update(function.__globals__)
    _pytorch.allow_recompiles()
    return things
