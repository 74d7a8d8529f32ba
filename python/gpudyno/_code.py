"""What a callable is made of: the user's own code that it reaches, and a digest of that."""

import functools
import hashlib
import os
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path
from types import BuiltinFunctionType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from . import _pytorch

PLAIN = (bool, int, float, str, bytes, type(None))


def is_own(file: Any) -> bool:
    """Neither the standard library's, an installed package's nor gpudyno's."""
    theirs = (sysconfig.get_path("stdlib"), os.path.dirname(__file__) + os.sep, "<frozen")
    return (
        isinstance(file, str) and "-packages" + os.sep not in file and not file.startswith(theirs)
    )


def extension_file_of(value: Any) -> str | None:
    """The user's own shared library that a compiled function comes from.

    torch.utils.cpp_extension leaves its modules out of sys.modules, so the loaded files are asked.
    """
    if not (isinstance(value, BuiltinFunctionType) or type(value).__name__ == "nb_func"):
        return None
    module = getattr(value, "__module__", None)
    if not module or "." in module:
        return None
    if module in sys.modules:
        files = [vars(sys.modules[module]).get("__file__")]
    else:
        lines = os.fsdecode(Path("/proc/self/maps").read_bytes()).splitlines()
        files = [line.split(maxsplit=5)[-1] for line in lines]
    for file in map(str, files):
        name = os.path.basename(file)
        if name.startswith(module + ".") and name.endswith(".so") and is_own(file):
            return file
    return None


def codes_in(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from codes_in(constant)


def parts_of_function(function: FunctionType) -> list[Any]:
    names = [name for code in codes_in(function.__code__) for name in code.co_names]
    parts = [function.__globals__[name] for name in names if name in function.__globals__]
    for cell in function.__closure__ or ():
        try:
            parts.append(cell.cell_contents)
        except ValueError:
            continue
    for module in [one for one in parts if isinstance(one, ModuleType)]:
        if is_own(vars(module).get("__file__")):
            parts += [vars(module)[name] for name in names if name in vars(module)]
    return [*parts, function.__defaults__, *(function.__kwdefaults__ or {}).values()]


def parts_of(value: Any) -> list[Any]:
    if isinstance(value, FunctionType) and is_own(value.__code__.co_filename):
        return parts_of_function(value)
    if isinstance(value, MethodType):
        return [value.__func__, value.__self__]
    if isinstance(value, functools.partial):
        return [value.func, value.args, *value.keywords.values()]
    if isinstance(value, tuple):
        return list(value[:1000])
    if isinstance(value, list | dict):
        # Their numbers are as likely to be a tally as a setting.
        return [
            one for one in (value.values() if isinstance(value, dict) else value) if callable(one)
        ]
    if isinstance(value, type):
        methods = [getattr(one, "__func__", one) for one in vars(value).values()]
        return [*(one for one in methods if isinstance(one, FunctionType)), value.__bases__]
    if isinstance(value, (ModuleType, *PLAIN)):
        return []
    # Decorators keep what they wrap under these names, and CuPy's kernels their source.
    members = getattr(value, "__dict__", {})
    parts = [members[name] for name in ("__wrapped__", "fn") if name in members]
    if options := _pytorch.options_text(value):
        parts += [options, getattr(value, "_orig_mod", None)]
    if type(value).__module__.startswith("cupy"):
        parts += [getattr(value, name, None) for name in ("code", "operation")]
    call = getattr(type(value), "forward", None) or vars(type(value)).get("__call__")
    if isinstance(call, FunctionType) and is_own(call.__code__.co_filename):
        parts += [type(value), *members.values()]
    return parts


def reachable(*roots: Any) -> list[Any]:
    found: dict[int, Any] = {}
    in_order, waiting = [], list(reversed(roots))
    while waiting:
        value = waiting.pop()
        if isinstance(value, PLAIN) or id(value) not in found:
            found[id(value)] = value
            in_order.append(value)
            waiting += reversed(parts_of(value))
    return in_order


def digest_of(*roots: Any) -> str:
    """Of instructions and plain constants, so that comments and unrelated code do not count."""
    words: list[object] = []
    for value in reachable(*roots):
        if isinstance(value, PLAIN):
            words.append(value)
        elif file := extension_file_of(value):
            words += [value.__name__, hashlib.sha256(Path(file).read_bytes()).hexdigest()]
        elif isinstance(value, FunctionType) and (
            is_own(value.__code__.co_filename) or value in roots
        ):
            for code in codes_in(value.__code__):
                constants = [one for one in code.co_consts if isinstance(one, (tuple, *PLAIN))]
                words += [code.co_code, code.co_names, constants]
    return hashlib.sha256(repr(words).encode()).hexdigest()[:16]


def name_of_callable(function: Any) -> str:
    function = getattr(function, "func", function)
    function = getattr(function, "_orig_mod", function)  # What torch.compile has wrapped.
    name = getattr(function, "__name__", type(function).__name__)
    return name if name.isidentifier() else "kernel"


def file_of(function: Any) -> str:
    """Of the first of its own code, or "python" if that has no file, as in a notebook."""
    for value in reachable(function):
        if isinstance(value, FunctionType) and is_own(file := value.__code__.co_filename):
            return os.path.abspath(file) if os.path.isfile(file) else "python"
    return "python"
