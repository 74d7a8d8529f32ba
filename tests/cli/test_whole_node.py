"""Tensor cores, the vote of the SMs, collectives, and GPUs that are measured side by side."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from program import BUILD, Program, standing_in
from recorded import card, judge, recorded, severities

on_a_gpu = pytest.mark.parametrize("device", ["cuda:0"], indirect=True)
MPI = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}


def measured(result, benchmark):
    return [one for one in result["measurements"] if one["benchmark"] == benchmark]


@on_a_gpu
def test_tensor_cores_are_checked_in_each_type_beside_their_limit(gpudyno, device):
    gemms = measured(gpudyno.result("run", "tensor", "--quick", "--device", device), "tensor.gemm")
    assert {"f16", "int8"} <= {one["params"]["type"] for one in gemms}
    assert all(one["status"] == "ok" and one["limit"]["kind"] == "rated" for one in gemms)


@on_a_gpu
def test_without_cublaslt_our_own_kernel_gives_a_lower_bound(gpudyno, device, tmp_path):
    for version in (12, 13):
        hiding = tmp_path / f"libcublasLt.so.{version}"
        shutil.copy(BUILD / "tests/stand-in-nvml/libnvidia-ml.so.1", hiding)
    env = {"LD_LIBRARY_PATH": f"{tmp_path}:{os.environ.get('LD_LIBRARY_PATH', '')}"}
    result = gpudyno.result("run", "tensor", "--quick", "--device", device, env=env)
    assert [one["variant"] for one in result["measurements"] if one["status"] == "ok"] == ["tensor"]
    assert "a lower bound" in result["notes"][0]["text"]


def with_tensor_gemm(teraflops, kind, architecture="sm_90"):
    result = recorded()
    gpu = card(result)
    gpu["spec"]["architecture"] = architecture
    seconds = 2 * 8192**3 / (teraflops * 1e12)
    result["measurements"].append(
        {"host": gpu["host"], "device": gpu["id"], "benchmark": "tensor.gemm"}
        | {"variant": "cublaslt", "params": {"type": kind, "n": 8192}, "status": "ok"}
        | {"seconds": {"median": seconds, "low": seconds, "high": seconds, "samples": 9}}
        | {"flops": 2 * 8192**3, "metric": "flops"}
        | {"limit": {"value": 1070e12, "share": teraflops / 1070, "kind": "rated"}}
    )
    return result


@pytest.mark.parametrize(
    ("teraflops", "architecture", "codes"),
    [
        (620, "sm_90", {}),
        (250, "sm_90", {"slow-gemm": "fault"}),
        (1500, "sm_90", {"over-limit": "fault"}),
        (1500, "sm_100", {}),
    ],
)
def test_tensor_cores_are_judged(gpudyno, teraflops, architecture, codes):
    assert severities(judge(gpudyno, with_tensor_gemm(teraflops, "bf16", architecture))) == codes


@on_a_gpu
def test_sound_sms_agree_and_a_planted_one_is_named(gpudyno, device):
    (vote,) = gpudyno.result("run", "integrity", "--device", device)["measurements"]
    assert (vote["status"], vote.get("reason")) == ("ok", None)
    burn = ("burn", "--for", "0.5", "--memory", "0.1%", "--device", device)
    result = gpudyno.result(*burn, "--plant", "sm", status=1)
    wrong = [one for one in result["measurements"] if one["status"] != "ok"]
    assert [one["benchmark"] for one in wrong] == ["integrity.vote"]
    assert (
        f"{device} SM {wrong[0]['reason'].split()[1]} disagrees" in result["findings"][0]["message"]
    )
    assert "int8" in [one["params"]["type"] for one in measured(result, "burn.types")]


def test_an_sm_cannot_be_planted_where_there_is_none(gpudyno):
    done = gpudyno("burn", "--device", "cpu", "--plant", "sm")
    assert (done.returncode, "needs a CUDA GPU" in done.stderr) == (3, True)


def test_an_sm_that_lags_is_a_warning_with_its_name(gpudyno):
    result = with_tensor_gemm(700, "bf16")
    result["measurements"][-1] |= {"benchmark": "integrity.vote", "reason": "SM 71 takes long"}
    (finding,) = judge(gpudyno, result)["findings"]
    assert (finding["code"], finding["severity"]) == ("slow-sm", "warning")
    assert "cuda:0 SM 71" in finding["message"]


def test_a_collective_with_too_few_gpus_does_not_pass(gpudyno):
    result = gpudyno.result("run", "collective", "--device", "cpu", status=3)
    assert "did-not-run" in severities(result)


def test_a_collective_alone_speaks_for_all_its_gpus_and_hosts(gpudyno):
    near, far = with_tensor_gemm(700, "bf16"), recorded()
    near["measurements"] = near["measurements"][-1:]
    near["measurements"][0] |= {"benchmark": "collective.allreduce", "params": {"cards": 2}}
    far["measurements"] = []
    far["hosts"][0]["name"] = "far"
    for device in far["devices"]:
        device["host"] = "far"
    judged = judge(gpudyno, near, far)
    assert [one["verdict"] for one in [judged, *judged["hosts"]]] == ["pass"] * 3


def two_ranks(gpudyno, *arguments, fault=""):
    """On one GPU, which NCCL allows if it takes them for two hosts."""
    known = subprocess.run(["ldconfig", "-p"], capture_output=True, text=True).stdout.split()
    real = [word for word in known if word.startswith("/") and word.endswith("libnccl.so.2")]
    if not real or not shutil.which("mpirun"):
        pytest.skip("this needs NCCL and MPI")
    env = standing_in(
        "nccl", REAL_NCCL=real[0], NCCL_SOCKET_IFNAME="lo", NCCL_IB_DISABLE="1", **MPI
    )
    command = ["mpirun", "--oversubscribe", "--bind-to", "none"]
    for host, own in (("a", ""), ("b", fault)):
        command += ["-np", "1", "env", f"GPUDYNO_HOST={host}", f"NCCL_HOSTID={host}"]
        command += [f"FAULTY_NCCL={own}", gpudyno.path, "run", *arguments, "--quick"]
        command += ["--device", "cuda:0", "--json", "all.json", ":"]
    done = subprocess.run(command[:-1], cwd=gpudyno.folder, env=os.environ | env, timeout=200)
    return done.returncode, json.loads((gpudyno.folder / "all.json").read_text())


@on_a_gpu
def test_each_collective_is_checked_between_two_ranks(gpudyno, device):
    status, result = two_ranks(gpudyno, "collective")
    found = [(one["benchmark"], one["status"]) for one in result["measurements"]]
    assert found == [
        (f"collective.{name}", "ok") for name in ("allreduce", "allgather", "alltoall")
    ]
    assert [one["bytes"] for one in result["measurements"]] == [32 << 20, 16 << 20, 16 << 20]
    assert (status, [host["verdict"] for host in result["hosts"]]) == (0, ["pass", "pass"])


@on_a_gpu
@pytest.mark.parametrize(
    ("fault", "status", "code", "host"),
    [
        ("wrong", 1, "wrong-result", None),
        ("dies", 1, "failed-measurement", "b"),
        ("absent", 3, "collective-failed", None),
    ],
)
def test_a_faulty_rank_never_hangs_the_command(gpudyno, device, fault, status, code, host):
    ended, result = two_ranks(gpudyno, "collective.allreduce", fault=fault)
    (finding,) = [one for one in result["findings"] if one["code"] == code]
    assert (ended, finding["host"]) == (status, host or finding["host"])


def test_a_host_that_is_cut_off_is_named(gpudyno):
    """Each host is a network namespace on a bridge, and one loses its link while it measures."""
    isolated = subprocess.run(["unshare", "-n", "ip", "link", "add", "type", "veth"])
    if isolated.returncode != 0 or not (BUILD / "gpudyno-mpi.so").exists():
        pytest.skip("this needs MPI, iproute2 and the right to make network namespaces")
    burn = [gpudyno.path, "burn", "--device", "cpu", "--for", "3", "--memory", "0.1%"]
    script = Path(__file__).with_name("two_hosts.sh")
    for cut, verdicts in (("", ["pass", "pass"]), ("cut", ["pass", "inconclusive"])):
        env = os.environ | MPI | {"GPUDYNO_PATIENCE": "2" if cut else "100", "CUT": cut}
        env["ASAN_OPTIONS"] = "detect_leaks=0"  # MPI keeps what it allocates.
        command = ["unshare", "-n", script, *burn, "--json", "all.json"]
        done = subprocess.run(command, cwd=gpudyno.folder, env=env, timeout=100)
        result = json.loads((gpudyno.folder / "all.json").read_text())
        assert [host["verdict"] for host in result["hosts"]] == verdicts
        assert done.returncode == (3 if cut else 0)
    assert [(one["host"], one["code"]) for one in result["findings"]] == [("far", "host-failed")]


def test_gpus_work_side_by_side_but_take_turns_on_the_link(tmp_path, devices):
    layer = BUILD / "tests/libretyping_layer.so"
    if not layer.exists() or any(one["spec"]["card"] for one in devices):
        pytest.skip("this needs PoCL alone, and OpenCL's layers")
    env = {"OPENCL_LAYERS": str(layer), "STAND_IN_DEVICE_TYPE": "4", "FAULTY_SECONDS": " own=2"}
    faulty = Program(BUILD / "tests/faulty_gpudyno", tmp_path)
    result = faulty.result("run", "own", "link", env=env | {"POCL_DEVICES": "basic " * 8})
    busy, most = {"own": 0, "link": 0}, {"own": 0, "link": 0}
    for name, device, event in map(str.split, (tmp_path / "events").read_text().splitlines()):
        busy[name] += 1 if event == "starts" else -1
        most[name] = max(most[name], busy[name])
        assert sum(busy.values()) <= 1 or (busy["link"] == 0 and device != "cpu")
    assert most["own"] > 1
    assert most["link"] == 1
    order = [one["device"] for one in result["measurements"]]
    assert order == [one["id"] for one in result["devices"] for _ in range(2)]
    assert len(order) == 18
