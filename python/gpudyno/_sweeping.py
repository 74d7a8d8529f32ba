"""Hands a Python problem to the program's tuner, and waits for its result."""

import contextlib
import inspect
import json
import os
import platform
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from . import _triton, _worker
from ._code import digest_of, file_of, name_of_callable, reachable
from ._domains import Domain
from ._memory import Library, Torch
from ._operands import InPlace, Survey, arguments_from, survey
from ._results import PROGRAM
from ._shipping import pack
from ._space import Condition, Space, label_of, space_of

GIB = 2**30
Amount = float | str | None


@dataclass
class Problem:
    kernel: Callable[..., Any]
    reference: Callable[..., Any]
    inputs: Callable[..., Any]
    params: Any
    sizes: Mapping[str, Any]
    in_place: InPlace
    where: Condition | Sequence[Condition]
    domains: Mapping[Any, Domain]
    numbers: dict[str, float | None]  # The tolerance and the timeout.
    flops: Amount
    bytes: Amount
    cache: str | None
    check: bool = False
    options: list[str] = field(default_factory=list)


@dataclass
class Report:
    space: Space
    result: dict[str, Any]
    table: str
    page: str
    interrupted: bool


def autotuners_of(kernel: Callable[..., Any]) -> list[Any]:
    return [one for one in reachable(kernel) if _triton.is_autotuner(one)]


def setting_for(problem: Problem, space: Space, found: Survey, count: int) -> _worker.Setting:
    """Refuses a kernel that cannot be called with `count` arguments and the parameters."""
    config = next(iter(space.configs.values()), None)
    pinned = config is not None and any(
        _triton.shares_parameters(one, config) for one in autotuners_of(problem.kernel)
    )
    setting = _worker.Setting(
        dict(problem.sizes), space, found.operands, found.library.gpu, pinned, set()
    )
    if not pinned and any(one.pre_hook for one in space.configs.values()):
        raise ValueError("a Config's pre_hook runs only if its kernel keeps its @triton.autotune")
    try:
        signature = inspect.signature(problem.kernel)
    except (TypeError, ValueError):
        return setting
    if space.configs and not any(
        one.kind == one.VAR_KEYWORD for one in signature.parameters.values()
    ):
        fixed = {name for name in _triton.LAUNCH_OPTIONS if len(space.values.get(name, ())) == 1}
        setting.left_out = fixed - set(signature.parameters)
    keywords = {} if pinned else dict.fromkeys(set(space.values) - setting.left_out)
    try:
        signature.bind(*range(count), **keywords)
    except TypeError as error:
        raise TypeError(
            f"the kernel cannot be called with the {count} values of inputs() and the parameters "
            f"{sorted(keywords)}: {error}"
        ) from None
    return setting


def most_workers(found: Survey) -> int:
    """Each holds its library, the inputs, a copy of them and a result. Half is left for trials."""
    heavy = found.library.gpu is not None or isinstance(found.library, Torch)
    each = 3 * found.footprint + (GIB if heavy else GIB // 8)
    free = min(found.library.free_bytes(), Library().free_bytes())
    return max(1, free // 2 // each)


def libraries() -> str:
    names = [f"Python {platform.python_version()}"]
    for name in ("numpy", "torch", "triton", "cupy"):
        if name in sys.modules:
            names.append(f"{name} {sys.modules[name].__version__}")
    return ", ".join(names)


def code_flag(kernel: Callable[..., Any]) -> str:
    """Keeps the winners of kernels apart that share a name, and of one kernel's versions."""
    return "code:" + digest_of(kernel)


def describe(problem: Problem, space: Space, found: Survey, texts: list[str]) -> dict[str, Any]:
    if problem.cache not in (None, "cold", "warm"):
        raise ValueError(f"cache is 'cold' or 'warm', not {problem.cache!r}")
    for name, number in problem.numbers.items():
        if number is not None and not (isinstance(number, int | float) and 0 <= number < 1e300):
            raise ValueError(f"{name} is a number that is not negative, not {number!r}")
    for name, amount in (("flops", problem.flops), ("bytes", problem.bytes)):
        if callable(amount):
            raise TypeError(f"{name} is a number, or an expression of the sizes such as '2 * n'")
    sizes = {
        name: label_of(one) for name, one in problem.sizes.items() if not isinstance(one, bool)
    }
    described = {
        "kernel": name_of_callable(problem.kernel),
        "reference": name_of_callable(problem.reference),
        "sizes": {name: one for name, one in sizes.items() if not isinstance(one, str)},
        "params": space.labels(),
        "listed": space.listed,
        "where": texts,
        "flops": None if problem.flops is None else str(problem.flops),
        "bytes": None if problem.bytes is None else str(problem.bytes),
        "cold": problem.cache == "cold"
        or (problem.cache is None and found.library.gpu is not None),
        "check": problem.check,
        "libraries": libraries(),
        **problem.numbers,
    }
    # The ranges are left out, since unseeded inputs give others each time.
    arrays = [(one.name, one.type, one.shape, one.in_place) for one in found.operands]
    facts = repr((described, sizes, arrays, problem.domains))
    package = str(Path(__file__).parents[1])
    start = f"import sys; sys.path.insert(0, {package!r}); from gpudyno._worker import main; main()"
    return described | {
        "identity": digest_of(
            problem.kernel, problem.reference, problem.inputs, tuple(space.tests), facts
        ),
        "code": code_flag(problem.kernel),
        "source": file_of(problem.kernel),
        "operands": [one.entry() for one in found.operands],
        "worker": [sys.executable, "-P", "-u", "-c", start],
        "most_workers": most_workers(found),
        "caller": os.getpid(),
    }


def run_program(words: list[str], output: Path) -> tuple[int, bool]:
    """Its status, and whether Ctrl-C came. That reaches only us, in a terminal as in a notebook."""
    interrupted = False
    with output.open("wb") as table:
        program = subprocess.Popen(
            [PROGRAM, "tune", *words],
            stdin=subprocess.DEVNULL,
            stdout=table,
            start_new_session=True,
        )
    try:
        # Left unreaped, so that its group's number is still its own below.
        try:
            os.waitid(os.P_PID, program.pid, os.WEXITED | os.WNOWAIT)
        except KeyboardInterrupt:
            interrupted = True
            os.kill(program.pid, signal.SIGINT)
            os.waitid(os.P_PID, program.pid, os.WEXITED | os.WNOWAIT)
    finally:
        # Whatever the callables have started goes too.
        with contextlib.suppress(ProcessLookupError):
            os.killpg(program.pid, signal.SIGKILL)
        program.wait()
    return program.returncode, interrupted


def sweep(problem: Problem) -> Report:
    if _worker.serving:
        raise RuntimeError(
            "its module tunes when it is imported; put that under if __name__ == '__main__'"
        )
    for name in ("kernel", "reference", "inputs"):
        if not callable(getattr(problem, name)):
            raise TypeError(f"{name} must be callable, not {type(getattr(problem, name)).__name__}")
    if _triton.is_autotuner(problem.kernel) or _triton.reduction_of(problem.kernel):
        raise TypeError(
            "the kernel is a function that launches the Triton kernel and returns its result"
        )
    where = problem.where
    conditions = [where] if isinstance(where, str) or callable(where) else list(where)
    space = space_of(problem.params, [one for one in conditions if callable(one)], problem.sizes)
    texts = [one for one in conditions if isinstance(one, str)]
    try:
        arguments = arguments_from(problem.inputs(**problem.sizes))
    except Exception as error:
        raise ValueError(f"inputs() raises {type(error).__name__}: {error}") from error
    found = survey(
        problem.kernel,
        problem.reference,
        arguments,
        problem.sizes,
        problem.in_place,
        problem.domains,
    )
    setting = setting_for(problem, space, found, len(arguments))
    del arguments
    found.library.release_free_memory()
    with tempfile.TemporaryDirectory(prefix="gpudyno-") as name:
        return sweep_in(Path(name), problem, setting, found, texts)


def sweep_in(
    folder: Path, problem: Problem, setting: _worker.Setting, found: Survey, texts: list[str]
) -> Report:
    things = {
        "the kernel": problem.kernel,
        "the reference": problem.reference,
        "inputs": problem.inputs,
    }
    pack(
        things | {"params or where": setting},
        folder / "callables",
        isinstance(found.library, Torch),
    )
    described = describe(problem, setting.space, found, texts)
    described["worker"].append(str(folder))
    file, result, page = folder / "problem.callable", folder / "result.json", folder / "page.html"
    file.write_text(json.dumps(described))
    device = "cpu" if setting.gpu is None else f"cuda:{setting.gpu}"
    words = [
        str(file),
        f"--device={device}",
        f"--json={result}",
        f"--html={page}",
        *problem.options,
    ]
    status, interrupted = run_program(words, folder / "table")
    error = Path(f"{file}.error")
    if result.exists() and not error.exists():
        table = (folder / "table").read_text(errors="replace")
        return Report(
            setting.space, json.loads(result.read_text()), table, page.read_text(), interrupted
        )
    if interrupted:
        raise KeyboardInterrupt
    # Beside a reference with more digits, only the kernel's first result shows its own type.
    retyped = [
        one for one in found.operands if one.other_types and (folder / f"{one.name}.type").exists()
    ]
    for operand in retyped:
        operand.type = (folder / f"{operand.name}.type").read_text()
        operand.accepted, operand.other_types = {operand.type}, set()
    if retyped:
        error.unlink(missing_ok=True)
        return sweep_in(folder, problem, setting, found, texts)
    cause = (
        error.read_text(errors="replace")
        if error.exists()
        else f"gpudyno ended with status {status}"
    )
    if "cannot reach a worker" in cause:
        raise TypeError(cause)
    raise (ValueError if status == 2 else RuntimeError)(cause)
