"""Real MPI on this machine alone. GPUDYNO_HOST lets ranks stand for separate hosts."""

import json
import os
import shutil
import subprocess
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

import pytest
from program import Program

LOCAL_MPI = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "ASAN_OPTIONS": "detect_leaks=0",  # MPI keeps what it allocates.
}
PACE = ["run", "memory", "--device", "cpu"]


@pytest.fixture
def faulty(gpudyno):
    return type(gpudyno)(gpudyno.path.parent / "tests" / "faulty_gpudyno", gpudyno.folder)


@pytest.fixture
def mpirun(gpudyno):
    if not shutil.which("mpirun") or not (gpudyno.path.parent / "gpudyno-mpi.so").exists():
        pytest.skip("this build has no MPI")

    def run(program, arguments, ranks, status=0, bind="none"):
        """`ranks` holds each one's variables. Returns the result, or a refusal's message."""
        command = ["mpirun", "--bind-to", bind]
        for variables in ranks:
            command += ["-np", "1", "env", *variables.split(), program.path, *arguments]
            command += ["--json", "all.json", ":"]
        done = subprocess.run(
            command[:-1],
            cwd=program.folder,
            env=os.environ | LOCAL_MPI,
            capture_output=True,
            text=True,
            timeout=200,
            check=False,
        )
        assert done.returncode == status, done.stdout + done.stderr
        if status == 2:
            return done.stderr
        assert done.stdout.count("Verdict:") == 1
        return json.loads((program.folder / "all.json").read_text())

    return run


def findings(result):
    return {(one["host"], one["code"]) for one in result["findings"] if one["severity"] != "info"}


def test_two_ranks_measure_their_host_once_and_in_turns(mpirun, faulty):
    result = mpirun(faulty, PACE, ["FAULTY_ALONE=1"] * 2)
    assert (len(result["hosts"]), len(result["measurements"])) == (1, 1)
    assert len(list(faulty.folder.glob("measured-*"))) == 1


def test_four_hosts_with_a_slow_one_and_a_dying_worker(mpirun, faulty):
    ranks = [
        "GPUDYNO_HOST=a",
        "GPUDYNO_HOST=b FAULTY_SLOW=1",
        "GPUDYNO_HOST=c FAULTY_DIES=1",
        "GPUDYNO_HOST=d",
    ]
    result = mpirun(faulty, [*PACE, "--expect", "hosts=4"], ranks, status=1)
    assert [host["name"] for host in result["hosts"]] == list("abcd")
    assert findings(result) == {("b", "slow-host"), ("c", "failed-measurement")}


def test_a_host_without_the_device_is_a_finding(mpirun, faulty, devices):
    if "opencl:0" not in [found["id"] for found in devices]:
        pytest.skip("this machine has no opencl:0")
    ranks = ["GPUDYNO_HOST=a", "GPUDYNO_HOST=b OCL_ICD_VENDORS=/nonexistent OCL_ICD_FILENAMES="]
    result = mpirun(faulty, ["run", "memory", "--device", "opencl:0"], ranks, status=3)
    assert findings(result) == {("b", "host-unusable")}


def test_bad_usage_ends_every_rank(mpirun, faulty):
    assert "no group or benchmark 'nothing'" in mpirun(
        faulty, ["run", "nothing"], [""] * 2, status=2
    )
    assert "missing/a.csv" in mpirun(faulty, [*PACE, "--csv", "missing/a.csv"], [""] * 2, status=2)


def test_a_binding_that_hides_cores_is_pointed_out(mpirun, faulty):
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("one thread cannot be hidden")
    result = mpirun(faulty, PACE, ["GPUDYNO_HOST=a", "GPUDYNO_HOST=b"], bind="hwthread")
    assert {("a", "narrow-binding"), ("b", "narrow-binding")} <= findings(result)


def test_burn(mpirun, gpudyno):
    burn = ["burn", "--device", "cpu", "--for", "1s", "--memory", "0.001"]
    result = mpirun(gpudyno, burn, ["GPUDYNO_HOST=a", "GPUDYNO_HOST=b"] * 2)
    assert [timeline["host"] for timeline in result["timelines"]] == ["a", "b"]


def test_without_mpi_each_task_has_its_own_file_and_turn(faulty):
    def task(rank, name):
        env = {
            "SLURM_LOCALID": str(rank),
            "SLURM_STEP_TASKS_PER_NODE": "2",
            "SLURM_STEP_NUM_TASKS": "2",
        }
        return faulty.start(
            *PACE, "--json", name, env=env | {"GPUDYNO_HOST": "a", "FAULTY_ALONE": "1"}
        )

    with task(0, "{host}.json") as first, task(1, "{host}.json") as second:
        assert (first.wait(60), second.wait(60)) == (0, 0)
    assert len(faulty.result("report", "a.json", "a.1.json")["measurements"]) == 1
    with task(1, "same.json") as refused:
        assert (refused.wait(60), "{host}" in refused.stderr.read()) == (2, True)


def check_hybrid(result, ranks):
    for benchmark in ["hybrid.scale", "hybrid.multiply"]:
        cases = {
            one["variant"]: one for one in result["measurements"] if one["benchmark"] == benchmark
        }
        if "cblas" in cases["cpu"].get("reason", "").lower() or "OpenBLAS" in cases["cpu"].get(
            "reason", ""
        ):
            pytest.skip(cases["cpu"]["reason"])
        assert Counter(one["status"] for one in cases.values()) == {"ok": len(cases)}
        assert cases["together"]["params"]["ranks"] == ranks
        sides = [cases.get(f"together-{side}", {"flops": 0})["flops"] for side in ["cpu", "card"]]
        assert (
            sum(sides)
            == cases["together"]["flops"]
            == cases["cpu"]["flops"]
            == cases["card"]["flops"]
        )
        assert any(f"In {benchmark} the mix" in note["text"] for note in result["notes"])


@pytest.mark.parametrize("hosts", ["", "aab"])
def test_hybrid(request, gpudyno, device, hosts):
    if device == "cpu":
        result = gpudyno.result("run", "hybrid.scale", "--quick", "--device", "cpu")
        assert [(one["variant"], one["status"]) for one in result["measurements"]] == [
            ("card", "skipped"),
            ("together", "skipped"),
            ("cpu", "ok"),
        ]
        return
    run = ["run", "hybrid", "--quick", "--device", device]
    ranks = [f"GPUDYNO_HOST={host}" for host in hosts]
    result = (
        request.getfixturevalue("mpirun")(gpudyno, run, ranks) if hosts else gpudyno.result(*run)
    )
    check_hybrid(result, len(hosts) or 1)


def test_each_rank_of_a_burn_saves_until_the_leader_has_written(
    gpudyno: Program, mpirun: Callable[..., Any]
) -> None:
    arguments = ["burn", "--device", "cpu", "--for", "3", "--memory", "0.001"]
    seen: set[str] = set()
    with ThreadPoolExecutor() as pool:
        job = pool.submit(mpirun, gpudyno, arguments, ["GPUDYNO_HOST=a", "GPUDYNO_HOST=b"])
        while not wait([job], timeout=0.05).done:
            seen |= {path.name for path in gpudyno.folder.glob("*.partial")}
    assert job.result()["complete"]
    assert seen == {"all.json.a.0.partial", "all.json.b.1.partial"}
    assert not list(gpudyno.folder.glob("*.partial*"))
