"""A host that dies leaves what was measured, and a partial result costs no earlier one."""

import json
import signal
import subprocess
import time
from pathlib import Path
from typing import Any

import pytest
from program import Program

BURN = ("burn", "--device", "cpu", "--memory", "0.001", "--json", "r.json")
LONG_BURN = (*BURN, "--for", "10m")


def partial_result(process: subprocess.Popen[str], file: Path) -> dict[str, Any]:
    """Waits for the first one."""
    while process.poll() is None:
        result: dict[str, Any] = json.loads(file.read_text()) if file.exists() else {}
        if result.get("complete") is False:
            return result
        time.sleep(0.05)
    pytest.fail("it ended without saving on the way")


@pytest.mark.parametrize(
    "command", [LONG_BURN, ("run", "--full", "--device", "cpu", "--json", "r.json")]
)
def test_a_killed_command_leaves_a_result_that_never_passes(
    gpudyno: Program, tmp_path: Path, command: tuple[str, ...]
) -> None:
    with gpudyno.start(*command, "--html", "r.html") as process:
        try:
            partial_result(process, tmp_path / "r.json")
            while not (tmp_path / "r.html").exists():
                time.sleep(0.05)
        finally:
            process.kill()
    result = gpudyno.result("report", "r.json", status=3)
    assert result["measurements"]
    assert command[0] == "run" or result["timelines"][0]["points"]


def test_only_a_whole_result_outdates_an_earlier_one(gpudyno: Program, tmp_path: Path) -> None:
    file = tmp_path / "r.json"
    assert gpudyno(*BURN, "--for", "0.1").returncode == 0
    # Long enough to be saved on the way.
    done = gpudyno(*BURN, "--for", "2.6")
    assert (done.returncode, done.stderr) == (0, "")
    assert [path.name for path in tmp_path.glob("r.*")] == ["r.json"]

    whole = file.read_text()
    with gpudyno.start(*LONG_BURN) as burn:
        partial_result(burn, file)
        assert (tmp_path / "r.json.earlier").read_text() == whole
        burn.send_signal(signal.SIGHUP)
        _, said = burn.communicate(timeout=20)
    assert burn.returncode == 130
    assert "kept as 'r.json.earlier'" in said

    first_partial = file.read_text()
    with gpudyno.start(*LONG_BURN) as burn:
        while file.read_text() == first_partial:
            time.sleep(0.05)
        burn.kill()
    assert (tmp_path / "r.json.earlier").read_text() == whole
    assert (tmp_path / "r.json.earlier-2").read_text() == first_partial


def test_under_nohup_a_hang_up_ends_nothing(gpudyno: Program, tmp_path: Path) -> None:
    with gpudyno.start(*BURN, "--for", "4", prefix=["nohup"], stdin=subprocess.DEVNULL) as burn:
        partial_result(burn, tmp_path / "r.json")
        burn.send_signal(signal.SIGHUP)
        burn.communicate(timeout=60)
    assert burn.returncode == 0
