import json
import os
import pty
import shutil
import signal

import pytest
from program import BUILD
from recorded import severities

STAND_IN_NVML = BUILD / "tests/stand-in-nvml"
SHORT = ("burn", "--for", "0.3", "--memory", "0.1%")


def statuses(result):
    """But for a CUDA GPU's other types and its vote, where they are right."""
    return {
        one["benchmark"]: one["status"]
        for one in result["measurements"]
        if one["benchmark"] in ("burn.multiply", "burn.memory") or one["status"] != "ok"
    }


def test_every_round_of_a_sound_device_is_right(gpudyno, device):
    result = gpudyno.result(*SHORT, "--device", device)
    assert statuses(result) == {"burn.multiply": "ok", "burn.memory": "ok"}
    (timeline,) = result["timelines"]
    assert timeline["points"][-1]["seconds"] >= 0.3
    assert timeline["rounds"] >= 6
    assert timeline["memory_passes"] > 0
    assert "sustained" in result["notes"][0]["text"]


@pytest.mark.parametrize(("place", "caught_by"), [("product", "multiply"), ("memory", "memory")])
def test_one_flipped_bit_is_caught(gpudyno, device, place, caught_by):
    result = gpudyno.result(*SHORT, "--device", device, "--plant", place, status=1)
    assert statuses(result) == {
        "burn.multiply": "ok",
        "burn.memory": "ok",
        f"burn.{caught_by}": "wrong",
    }
    assert severities(result)["wrong-result"] == "fault"
    assert " 1 of " in result["findings"][0]["message"]


@pytest.mark.parametrize("device", ["cuda:0"], indirect=True)
def test_without_cublas_our_own_kernel_burns(gpudyno, device, tmp_path):
    # Any library that lacks its symbols hides it.
    for version in (12, 13):
        shutil.copy(STAND_IN_NVML / "libnvidia-ml.so.1", tmp_path / f"libcublas.so.{version}")
    libraries = f"{tmp_path}:{os.environ.get('LD_LIBRARY_PATH', '')}"
    result = gpudyno.result(*SHORT, "--device", device, env={"LD_LIBRARY_PATH": libraries})
    assert result["measurements"][0]["variant"] in ("tensor", "plain")


@pytest.mark.parametrize("device", ["cuda:0", "opencl:0"], indirect=True)
def test_devices_burn_together(gpudyno, device):
    result = gpudyno.result(*SHORT, "--device", "cpu", "--device", device)
    assert [timeline["device"] for timeline in result["timelines"]] == ["cpu", device]


def test_it_is_shown_live_and_an_interrupt_leaves_a_result(gpudyno, tmp_path):
    ours, theirs = pty.openpty()
    arguments = ("burn", "--for", "10m", "--memory", "0.001", "--device", "cpu", "--json", "b.json")
    with gpudyno.start(*arguments, stderr=theirs, start_new_session=True) as burn:
        os.close(theirs)
        shown = b""
        while shown.count(b"FLOP/s") < 2:
            shown += os.read(ours, 4096)
        os.killpg(burn.pid, signal.SIGINT)
        view, _ = burn.communicate(timeout=5)
    os.close(ours)
    assert b" of 10:00" in shown
    assert burn.returncode == 130
    assert "sustained" in view
    result = json.loads((tmp_path / "b.json").read_text())
    assert (result["complete"], result["verdict"]) == (False, "inconclusive")
    assert result["timelines"][0]["points"]


@pytest.mark.parametrize(
    ("options", "status", "cause"),
    [
        (["--for", "soon"], 2, "--for takes a time"),
        (["--for", "0"], 2, "--for takes a time"),
        (["--memory", "90"], 2, "from 0 to 1"),
        (["--plant", "tree"], 2, "one of product, memory"),
        (["--device", "cuda:99"], 3, "no device cuda:99"),
    ],
)
def test_bad_requests_are_refused(gpudyno, options, status, cause):
    done = gpudyno("burn", *options)
    assert done.returncode == status
    assert cause in done.stderr
