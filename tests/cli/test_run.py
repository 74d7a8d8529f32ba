import csv
import os
import pty
import socket
import subprocess

import pytest

QUICK = ("run", "arithmetic.fma", "--quick", "--device", "cpu")


def test_the_headlines_are_measured_and_checked(gpudyno, device):
    result = gpudyno.result("--quick", "--device", device)
    assert (result["schema"], result["command"], result["complete"]) == (1, "run", True)
    headlines = [one for one in result["measurements"] if one["headline"]]
    names = {one["benchmark"] for one in headlines}
    assert {"memory.read", "memory.write", "memory.copy", "memory.triad"} <= names
    assert {"arithmetic.fma", "powerspectrum.kernel"} <= names
    assert ("transfer.upload" in names) == (device != "cpu")
    for one in headlines:
        assert one["status"] == "ok", one
        seconds = one["seconds"]
        assert 0 < seconds["low"] <= seconds["median"] <= seconds["high"]
        assert seconds["samples"] >= 6
        assert "error" in one


def test_files_are_written_beside_the_view(gpudyno, tmp_path):
    done = gpudyno(*QUICK, "--json", "{host}.json", "--csv", "rates.csv")
    assert (done.returncode, done.stderr) == (0, "")
    assert "f64:f32 ratio" in done.stdout
    assert "\x1b" not in done.stdout
    assert {path.name for path in tmp_path.iterdir()} == {
        f"{socket.gethostname()}.json",
        "rates.csv",
    }
    rows = list(csv.DictReader((tmp_path / "rates.csv").read_text().splitlines()))
    assert [row["params"] for row in rows] == ["type=f32", "type=f64"]
    for row in rows:
        rate = int(row["flops"]) / float(row["seconds"])
        assert float(row["flops_per_second"]) == pytest.approx(rate, rel=1e-4)


@pytest.mark.parametrize("no_color", ["", "1"])
def test_a_terminal_gets_progress_and_colour(gpudyno, no_color):
    ours, theirs = pty.openpty()
    with gpudyno.start(*QUICK, env={"NO_COLOR": no_color}, stdout=theirs, stderr=theirs):
        pass
    shown = os.read(ours, 65536).decode()
    os.close(ours)
    os.close(theirs)
    assert "looking for devices" in shown
    assert ("\x1b[1m" in shown) == (not no_color)


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["run", "memroy"], 2, "the groups are memory"),
        (["run", "memory.reed"], 2, "memory.read"),
        (["memory"], 2, "gpudyno run NAME"),
        (["--device", "gpu0"], 2, "is not a device"),
        (["--device", "cuda:99"], 3, "there is no device cuda:99"),
        (["--device", "opencl:99"], 3, "there is no device opencl:99"),
        (["--json", "missing/r.json"], 2, "cannot write 'missing/r.json'"),
        (["--csv", "."], 2, "Is a directory"),
        (["--json", "r", "--csv", "./r"], 2, "two outputs"),
        (["--json", "-", "--csv", "-"], 2, "two outputs"),
        (["--quick", "--full"], 2, "excludes"),
        (["--fast"], 2, "run does not take '--fast'"),
        (["--for", "1m", "burn"], 2, "write it first: 'gpudyno burn ...'"),
        (["--device", "cpu", "tune", "k.toml"], 2, "write it first: 'gpudyno tune ...'"),
        (["place", "python", "x.py"], 2, "does not take 'python x.py'; 'gpudyno help place'"),
        (["run", "transfer", "--device", "cpu"], 3, "applies to none of the devices"),
        (["run", "Warp", "--device", "CPU"], 3, "The group warp runs on cuda:N."),
    ],
)
def test_a_bad_request_is_refused_before_measuring(gpudyno, tmp_path, arguments, status, cause):
    done = gpudyno(*arguments)
    assert (done.returncode, done.stdout) == (status, "")
    assert cause in done.stderr
    assert not list(tmp_path.iterdir())


def test_a_named_group_that_cannot_run_does_not_pass(gpudyno):
    findings = gpudyno.result(*QUICK, "transfer", status=3)["findings"]
    assert [(one["code"], one["advice"]) for one in findings] == [
        ("did-not-run", "The group transfer runs on cuda:N or opencl:N.")
    ]
    assert gpudyno.result(*QUICK, "transfer", "--accept", "did-not-run")["verdict"] == "pass"


def test_a_named_benchmark_that_is_skipped_does_not_pass(gpudyno):
    (finding,) = gpudyno.result(*QUICK, "arithmetic.half", status=3)["findings"]
    assert finding["message"].startswith("All of arithmetic.half was skipped")


def test_a_full_disk_costs_neither_the_view_nor_the_other_file(gpudyno, tmp_path):
    done = gpudyno(*QUICK, "--json", "/dev/full", "--csv", "kept.csv")
    assert done.returncode == 1
    assert "No space left" in done.stderr
    assert "arithmetic.fma" in done.stdout
    assert (tmp_path / "kept.csv").exists()


def test_the_spec_sheet_shows_how_the_peak_comes_about(gpudyno, devices):
    spec = devices[0]["spec"]
    if "f32" not in spec.get("rated", {}):
        pytest.skip("this CPU's operations per clock are not known")
    peak = spec["units"] * spec["operations_per_clock"]["f32"] * spec["clock_hz"]
    assert spec["rated"]["f32"] == pytest.approx(peak)
    assert "operations per clock ×" in gpudyno("devices").stdout


def test_threads_follow_the_allowed_cores(gpudyno, devices):
    core = str(max(os.sched_getaffinity(0)))
    narrowed = gpudyno.result(*QUICK, prefix=["taskset", "-c", core])
    assert narrowed["devices"][0]["spec"]["threads"] == 1
    assert narrowed["hosts"][0]["topology"]["allowed_threads"] == [int(core)]

    launcher = {"OMP_PROC_BIND": "true", "OMP_NUM_THREADS": "1"}
    bound = gpudyno.result(*QUICK, env=launcher)
    assert bound["devices"][0]["spec"]["threads"] == devices[0]["spec"]["threads"]


def test_no_driver_is_linked(gpudyno):
    needed = subprocess.run(["ldd", gpudyno.path], capture_output=True, text=True, check=True)
    for library in ("libcuda", "libnvidia", "libOpenCL", "libcufft", "libcublas", "libnvrtc"):
        assert library not in needed.stdout


def test_libraries_in_the_current_folder_are_not_loaded(gpudyno, tmp_path):
    (tmp_path / "libstdc++.so.6").write_text("no library")
    done = gpudyno("--version")
    assert (done.returncode, done.stderr) == (0, "")
