"""tune(): the search, its result, and the ways that callables reach its workers."""

import ctypes
import json
import os
import signal
import threading
import time
from pathlib import Path

import numpy as np
import pytest
from module import gpudyno
from tuning import Arrays, reasons, start_script

pytestmark = pytest.mark.usefixtures("own_folders")
VECTOR = {"inputs": Arrays("numpy").vector, "sizes": {"n": 4096}}


def twice(x):
    return 2 * x


def in_blocks(x, BLOCK):
    return np.concatenate([2 * x[at : at + BLOCK] for at in range(0, len(x), BLOCK)])


def test_the_winner_has_its_table_page_and_saved_entry(tmp_path):
    best = gpudyno.tune(
        in_blocks,
        {"BLOCK": [16, 1024, 4]},
        reference=twice,
        where="n >= BLOCK",
        flops="n",
        **VECTOR,
    )
    assert best.winner == {"BLOCK": 1024}
    assert best.speedup > 3
    assert "BLOCK=1024" in str(best)
    assert {(one["flops"], one["bytes"]) for one in best.result["measurements"]} == {(4096, 32768)}
    best.save(tmp_path / "page.html")
    best.save(tmp_path / "result.json")
    assert "The effect of BLOCK" in (tmp_path / "page.html").read_text()
    assert gpudyno.load(tmp_path / "result.json")["tunings"][0]["check"] == "verified"

    defaults = {"BLOCK": 1}
    assert gpudyno.find_tuned(in_blocks, {"n": 9999}, defaults=defaults) == best.winner
    assert gpudyno.find_tuned("in_blocks", {"n": 4096}, device="cpu") == best.winner
    assert gpudyno.find_tuned(in_blocks, {"n": 100}, defaults=defaults) == defaults

    def edited(x, BLOCK):
        return x + x

    edited.__name__ = "in_blocks"
    assert gpudyno.find_tuned(edited, {"n": 4096}, defaults=defaults) == defaults


def test_a_crash_a_hang_and_an_exception_cost_one_configuration_each():
    def kernel(x, MODE):
        if MODE == "crash":
            ctypes.string_at(0)
        if MODE == "hang":
            time.sleep(20)
        if MODE == "raise":
            raise RuntimeError("no such tile")
        if MODE == "exit":
            os._exit(3)
        return (2.1 if MODE == "wrong" else 2) * x

    modes = ["crash", "hang", "raise", "right", "exit", "wrong"]
    best = gpudyno.tune(kernel, {"MODE": modes}, reference=twice, timeout=1, **VECTOR)
    assert best.winner == {"MODE": "right"}
    found = reasons(best, "MODE")
    assert "Segmentation fault" in found["crash"]
    assert "it hung" in found["hang"]
    assert "RuntimeError: no such tile (test_tune.py:" in found["raise"]
    assert "status 3" in found["exit"]
    assert "should be" in found["wrong"]


def test_lists_conditions_budgets_and_values_of_any_kind():
    def kernel(x, KIND=np.float32, TILE=(1, 1), FAST=False):
        time.sleep(0.01 * (not FAST))
        return (2 * x.astype(KIND)).astype(x.dtype)

    listed = [
        {"KIND": np.float64},
        {"TILE": (2, 4), "FAST": True},
        {"KIND": np.float16},
        {"TILE": (8, 8)},
    ]
    best = gpudyno.tune(
        kernel, listed, reference=twice, where=lambda TILE=(1, 1), n=0: TILE[0] < 8, **VECTOR
    )
    assert best.winner == {"TILE": (2, 4), "FAST": True}
    assert [one["status"] for one in best.result["measurements"]].count("wrong") == 1
    assert len(best.result["measurements"]) == 3
    few = gpudyno.tune(in_blocks, {"BLOCK": range(500, 600)}, reference=twice, budget=4, **VECTOR)
    assert len(few.result["measurements"]) == 4


def test_first_calls_are_made_side_by_side(tmp_path):
    if len(os.sched_getaffinity(0)) < 4:
        pytest.skip("it takes two cores that are not one core's threads")

    def kernel(x, BLOCK):
        build = tmp_path / f"build{BLOCK}"
        if not build.exists():
            time.sleep(0.3)
            build.write_text(str(os.getpid()))
        return 2 * x

    gpudyno.tune(kernel, {"BLOCK": range(5)}, reference=twice, **VECTOR)
    assert len({one.read_text() for one in tmp_path.glob("build*")}) >= 3


def test_with_no_right_configuration_it_raises():
    with pytest.raises(gpudyno.WrongKernelError, match="no configuration") as raised:
        gpudyno.tune(lambda x, A: A * x, {"A": [1, 3]}, reference=twice, **VECTOR)
    assert all(reasons(raised.value.tuning, "A").values())


def raising(x):
    raise KeyError("forgotten")


class Stranded:
    def __call__(self, x, BLOCK):
        return 2 * x

    def __reduce__(self):
        return raising, (0,)


LOCK = threading.Lock()


@pytest.mark.parametrize(
    ("change", "error", "cause"),
    [
        ({"reference": raising}, ValueError, "the reference raises KeyError: 'forgotten'"),
        ({"reference": lambda x: "two"}, TypeError, "the reference returns str"),
        ({"reference": lambda x: None}, ValueError, "in_place"),
        ({"reference": lambda x: 0 * x}, ValueError, "only zeros"),
        ({"kernel": lambda x, BLOCK: 2 * x[1:]}, ValueError, r"shape \(4095,\).*\(4096,\)"),
        ({"kernel": lambda x, BLOCK: (2 * x).astype(np.float16)}, ValueError, "type float16"),
        ({"kernel": lambda x, BLOCK: (x, x)}, ValueError, "2 arrays and the reference 1"),
        ({"kernel": lambda x, TILE: x}, TypeError, "cannot be called.*BLOCK"),
        (
            {"kernel": lambda x, BLOCK: LOCK and x},
            TypeError,
            "the kernel cannot reach a worker.*lock",
        ),
        ({"kernel": Stranded()}, TypeError, "the kernel cannot reach a worker.*forgotten"),
        ({"inputs": lambda m: ()}, ValueError, r"inputs\(\) raises TypeError"),
        ({"inputs": lambda n: [1.0]}, TypeError, "no array"),
        ({"params": {"BLOCK": []}}, ValueError, "no value"),
        ({"params": 5}, TypeError, "params is a dict"),
        ({"where": "BLOK > 1"}, ValueError, "did you mean 'BLOCK'"),
        ({"where": "BLOCK < 0"}, ValueError, "none of the 2"),
        ({"in_place": "y"}, ValueError, "none of the arrays: x"),
        ({"domains": {"x": (1, 0)}}, ValueError, "a domain is"),
        ({"budget": "soon"}, ValueError, "not a budget"),
        ({"atol": 100}, ValueError, "so loose"),
    ],
)
def test_bad_input_names_its_cause(change, error, cause):
    given = {"kernel": in_blocks, "params": {"BLOCK": [64, 128]}, "reference": twice, **VECTOR}
    with pytest.raises(error, match=cause):
        gpudyno.tune(**given | change)


SCRIPT = """
import functools, os, pathlib, sys, time
import numpy as np, gpudyno

@functools.cache
def gain():
    return 2

class Scaler:
    def __call__(self, x, STEP):
        pathlib.Path(f"seen-{STEP}-{os.getpid()}").touch()
        time.sleep(20 if STEP == 2 and pathlib.Path("stall").exists() and seen(2) > 1 else 0)
        return gain() * x

def seen(step):
    return len(list(pathlib.Path().glob(f"seen-{step}-*")))

best = gpudyno.tune(Scaler(), {"STEP": range(4)}, reference=lambda x: x + x,
                    inputs=lambda n: np.random.rand(n), sizes={"n": 1000})
print(best.result["tunings"][0]["resumed"], len(best.result["measurements"]))
"""


@pytest.mark.parametrize("way", ["script", "module", "notebook"])
def test_it_works_at_the_top_of_any_code(tmp_path, way):
    (tmp_path / "tuned.py").write_text(SCRIPT)
    cell = f"exec(compile({SCRIPT!r}, '<cell>', 'exec'))"
    script = start_script(
        tmp_path, {"script": SCRIPT, "module": "import tuned", "notebook": cell}[way]
    )
    assert script.communicate(timeout=100)[0] == "0 4\n"


def is_alive(process):
    status = Path(f"/proc/{process}/stat")
    return status.exists() and status.read_text().rpartition(")")[2].split()[0] != "Z"


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupt_keeps_what_was_measured_and_leaves_no_worker(tmp_path, how):
    (tmp_path / "stall").touch()
    # The first call of a configuration is a warm-up, and the trial stalls at the second process.
    script = start_script(tmp_path, SCRIPT)
    end = time.monotonic() + 60
    while len(list(tmp_path.glob("seen-2-*"))) < 2 and time.monotonic() < end:
        time.sleep(0.05)
    script.send_signal(how)
    said = script.communicate(timeout=15)[0]
    if how == signal.SIGINT:
        assert "2 of 4 configurations tried" in said
        assert "KeyboardInterrupt" in said
    workers = {one.name.split("-")[2] for one in tmp_path.glob("seen-*")}
    assert not any(map(is_alive, workers))
    (tmp_path / "stall").unlink()
    assert start_script(tmp_path, SCRIPT).communicate(timeout=100)[0] == "2 4\n"


def test_a_winner_is_saved_where_it_is_told(tmp_path):
    file = tmp_path / "own.json"
    gpudyno.tune(in_blocks, {"BLOCK": 512}, reference=twice, winners=file, **VECTOR)
    assert json.loads(file.read_text())["winners"][0]["parameters"] == {"BLOCK": "512"}
    assert gpudyno.find_tuned(in_blocks, winners=file) == {"BLOCK": 512}
    assert gpudyno.find_tuned(in_blocks) == {}
