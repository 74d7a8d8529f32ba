"""tune(), check() and find_tuned(). See docs/reference/python-tuning.md."""

import ast
import json
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from . import _kernelbench, _native
from ._code import name_of_callable
from ._domains import Domain
from ._operands import InPlace
from ._space import Condition, label_of
from ._sweeping import Amount, Problem, Report, autotuners_of, code_flag, sweep

File = str | os.PathLike[str]


class Tuning:
    """What tune() or check() found. Printed, it is the table of `gpudyno tune`."""

    winner: dict[str, Any]
    """The parameters of the fastest right configuration."""
    config: Any
    """The same as one of the triton.Config that were given, or None."""
    seconds: float | None
    speedup: float | None
    """Over the baseline; after check(), over the reference."""
    result: dict[str, Any]
    """As `--json` saves it."""
    table: str
    page: str

    def __init__(self, report: Report) -> None:
        self.result, self.table, self.page = report.result, report.table, report.page
        self.winner, self.config, self.seconds, self.speedup = {}, None, None, None
        summary = self.result["tunings"][0]
        if "winner" not in summary:
            return
        digits = report.space.digits_of(summary["winner"].get("params", {}))
        self.winner = report.space.configuration(digits)
        self.config = report.space.configs.get(digits)
        best = next(one for one in self.result["measurements"] if one.get("headline"))
        self.seconds = best["seconds"]["median"]
        self.speedup = summary.get("gain") or summary["reference_seconds"] / self.seconds

    def __repr__(self) -> str:
        return self.table.rstrip()

    def save(self, file: File) -> None:
        """The page, if the name ends in .html; the result, if in .json."""
        path = Path(file)
        if path.suffix not in (".html", ".json"):
            raise ValueError(f"the name must end in .html or .json, and {path.name} does not")
        path.write_text(self.page if path.suffix == ".html" else json.dumps(self.result), "utf-8")


class WrongKernelError(AssertionError):
    """No configuration is right. `tuning` has each one's reason."""

    __module__ = "gpudyno"  # As a traceback should name it.
    tuning: Tuning


def outcome_of(problem: Problem) -> Tuning:
    report = sweep(problem)
    tuning = Tuning(report)
    if report.interrupted:
        print(tuning, file=sys.stderr)
        interrupt = KeyboardInterrupt(*["the same call goes on from here"] * (not problem.check))
        vars(interrupt)["tuning"] = tuning
        raise interrupt
    if tuning.seconds is None:
        reason = tuning.result["measurements"][0].get("reason")
        name = name_of_callable(problem.kernel)
        error = WrongKernelError(
            f"{name} is refused: {reason}"
            if problem.check
            else f"no configuration of {name} is right\n{tuning}"
        )
        error.tuning = tuning
        raise error
    return tuning


def tune(
    kernel: Callable[..., Any],
    params: Any = None,
    *,
    reference: Callable[..., Any],
    inputs: Callable[..., Any],
    sizes: Mapping[str, Any] | None = None,
    in_place: InPlace = False,
    where: Condition | Sequence[Condition] = (),
    domains: Mapping[Any, Domain] | None = None,
    budget: int | str | None = None,
    max_ulp: float | None = None,
    atol: float | None = None,
    rtol: float | None = None,
    flops: Amount = None,
    bytes: Amount = None,
    timeout: float | None = None,
    cache: str | None = None,
    fresh: bool = False,
    winners: File | None = None,
) -> Tuning:
    """Finds the fastest `kernel(*inputs(**sizes), **configuration)` that agrees with `reference`.

    params: each parameter's values; or a list of dicts or of triton.Config. The first is the
        baseline. Default: the list of the @triton.autotune that the kernel launches.
    in_place: the names or positions of the arrays that the kernel writes.
    where: conditions on parameters and sizes, as text ("n % BLOCK == 0") or functions.
    domains: for an array's name or position, (low, high), "given" or "any".
    budget: a number of tries, a time ("60s") or a share ("5%").
    max_ulp, atol, rtol: the tolerance, in place of the default.
    flops, bytes: the work of one call, as numbers or expressions ("2 * n**3").
    timeout: the seconds after which a call counts as hung.
    cache: "cold" (the default on a GPU) or "warm".
    fresh: starts again instead of resuming.
    winners: the file that the winner is saved in, in place of the usual one.

    Raises WrongKernelError if no configuration is right.
    """
    if params is None:
        found = autotuners_of(kernel)
        if len(found) != 1:
            raise TypeError(
                "params is needed, unless the kernel launches just one @triton.autotune"
            )
        params = found[0]
    options = [f"--budget={budget}"] * (budget is not None) + ["--fresh"] * fresh
    options += [f"--winners={os.path.abspath(winners)}"] if winners else []
    numbers = {"max_ulp": max_ulp, "atol": atol, "rtol": rtol, "timeout": timeout}
    return outcome_of(
        Problem(
            kernel,
            reference,
            inputs,
            params,
            sizes or {},
            in_place,
            where,
            domains or {},
            numbers,
            flops,
            bytes,
            cache,
            options=options,
        )
    )


def check(
    kernel: Any,
    params: Any = None,
    *,
    reference: Any = None,
    inputs: Any = None,
    sizes: Mapping[str, Any] | None = None,
    init_inputs: Callable[[], Any] | None = None,
    in_place: InPlace = False,
    where: Condition | Sequence[Condition] = (),
    domains: Mapping[Any, Domain] | None = None,
    max_ulp: float | None = None,
    atol: float | None = None,
    rtol: float | None = None,
    flops: Amount = None,
    bytes: Amount = None,
    timeout: float | None = None,
    cache: str | None = None,
) -> Tuning:
    """Has one kernel face the referee, and times it beside the reference.

    The keywords are tune()'s, and `params` is one configuration. In KernelBench's form `kernel` is
    the class ModelNew, or a file, module or dict that has it, and `reference` the same for Model;
    `inputs` and `init_inputs` default to the get_inputs and get_init_inputs beside them.

    Raises WrongKernelError, an AssertionError, if it is refused.
    """
    if _kernelbench.is_model(kernel):
        models = _kernelbench.Models(kernel, reference, inputs, init_inputs)
        kernel, reference = (_kernelbench.Forward(models, name) for name in ("ModelNew", "Model"))
        inputs = models.inputs
        if max_ulp is None and atol is None and rtol is None:
            max_ulp = models.usual_max_ulp()
    numbers = {"max_ulp": max_ulp, "atol": atol, "rtol": rtol, "timeout": timeout}
    return outcome_of(
        Problem(
            kernel,
            reference,
            inputs,
            [params or {}],
            sizes or {},
            in_place,
            where,
            domains or {},
            numbers,
            flops,
            bytes,
            cache,
            check=True,
        )
    )


def value_from(spelling: str) -> Any:
    try:
        return ast.literal_eval(spelling)
    except (SyntaxError, ValueError):
        return spelling


def find_tuned(
    kernel: Callable[..., Any] | str,
    sizes: Mapping[str, float] | None = None,
    *,
    device: Any = None,
    defaults: Mapping[str, Any] | None = None,
    winners: File | None = None,
) -> dict[str, Any]:
    """The saved winner's parameters for this size or the nearest that fits; or else `defaults`.

    A callable finds only winners of its present code, and a name those of any kernel so named.
    Without a device it looks at "cuda:0", if there is one, and then at "cpu".
    """
    name = kernel if isinstance(kernel, str) else name_of_callable(kernel)
    flags = [] if isinstance(kernel, str) else [code_flag(kernel)]
    numbers = {
        key: float(one)
        for key, one in (sizes or {}).items()
        if not isinstance(label_of(one), str) and not isinstance(one, bool)
    }
    wanted = dict.fromkeys(defaults or {}, "")
    for place in (
        ["cuda:0", "cpu"] if device is None else [{"cuda": "cuda:0"}.get(str(device), str(device))]
    ):
        try:
            match, found = _native.find_tuned(
                name, place, numbers, wanted, flags, os.fspath(winners or "")
            )
        except RuntimeError:
            if device is not None:
                raise
            continue
        if match != "default":
            return {key: value_from(one) for key, one in found.items() if one != "-"}
    return dict(defaults or {})
