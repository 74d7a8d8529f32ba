import ctypes
import json
import os
import signal
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from program import BUILD, Program


@pytest.fixture
def faulty(tmp_path):
    return Program(BUILD / "tests/faulty_gpudyno", tmp_path)


def by_case(result):
    return {(one["benchmark"], one["variant"]): one for one in result["measurements"]}


def finding(result, code):
    return next(one for one in result["findings"] if one["code"] == code)


def test_a_kernel_without_a_flaw_passes(faulty, device):
    result = faulty.result("--quick", "--device", device)
    assert [one["status"] for one in result["measurements"]] == ["ok"] * 3


@pytest.mark.parametrize(
    ("flaw", "status", "reason"),
    [
        ("skip", "wrong", "element 777"),
        ("nan", "wrong", "element 777"),
        ("ulps", "wrong", "3.00 ULP off"),
        ("crash", "failed", ""),
        ("hang", "failed", "hung"),
    ],
)
def test_a_flawed_kernel_costs_its_own_measurement(faulty, device, flaw, status, reason):
    name = f"flaw.{flaw}"
    result = faulty.result("run", name, "flaw.none", "--quick", "--device", device, status=1)
    assert (result["verdict"], result["complete"]) == ("fail", True)
    assert len(result["measurements"]) == 6
    cases = by_case(result)
    flawed = cases.pop((name, "flawed"))
    assert flawed["status"] == status
    assert reason in flawed["reason"]
    assert "seconds" not in flawed
    assert [one["status"] for one in cases.values()] == ["ok"] * 5


def test_a_crash_while_setting_up_costs_its_own_group(faulty):
    result = faulty.result("run", "setup", "flaw.none", "--quick", "--device", "cpu", status=1)
    assert [one["status"] for one in result["measurements"]] == ["failed", "ok", "ok", "ok"]
    assert "Aborted" in result["measurements"][0]["reason"]


def test_a_full_device_is_inconclusive(faulty, device):
    result = faulty.result("run", "full", "flaw.none", "--quick", "--device", device, status=3)
    assert "too full" in finding(result, "device-full")["message"]


def start_stalling(faulty, *arguments):
    """Returns the parent and its worker's /proc folder once the second case has begun."""
    parent = faulty.start("run", "stall", "--device", "cpu", *arguments, start_new_session=True)
    assert parent.stderr.readline() == "stalling\n"
    children = []
    for status in Path("/proc").glob("[0-9]*/status"):
        try:
            if f"PPid:\t{parent.pid}\n" in status.read_text():
                children.append(status)
        except OSError:
            continue
    (worker,) = children
    return parent, worker


def is_gone(worker):
    for _ in range(100):
        try:
            if "zombie" in worker.read_text():
                return True
        except OSError:
            return True
        time.sleep(0.05)
    return False


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interrupt_keeps_what_was_measured(faulty, tmp_path, sent):
    parent, worker = start_stalling(faulty, "--json", "partial.json")
    os.killpg(parent.pid, sent)
    shown, _ = parent.communicate(timeout=2)
    assert parent.returncode == 130
    assert "partial" in shown
    result = json.loads((tmp_path / "partial.json").read_text())
    assert (result["complete"], result["verdict"]) == (False, "inconclusive")
    assert list(by_case(result)) == [("stall.wait", "first")]
    assert is_gone(worker)


def test_an_early_interrupt_keeps_the_earlier_result(faulty: Program, tmp_path: Path) -> None:
    assert faulty("run", "flaw.none", "--device", "cpu", "--json", "r.json").returncode == 0
    whole = (tmp_path / "r.json").read_text()
    parent, _ = start_stalling(faulty, "--json", "r.json")
    parent.terminate()
    parent.communicate(timeout=5)
    assert (tmp_path / "r.json.earlier").read_text() == whole


def test_workers_lack_the_variables_that_distort_measuring(
    faulty: Program, monkeypatch: pytest.MonkeyPatch
) -> None:
    dropped = {"NVIDIA_TF32_OVERRIDE", "CUBLAS_EMULATE_DOUBLE_PRECISION", "CUDA_LAUNCH_BLOCKING"}
    for name in (*dropped, "CUDA_VISIBLE_DEVICES"):
        monkeypatch.setenv(name, "1")
    parent, worker = start_stalling(faulty)
    with parent:
        entries = (worker.parent / "environ").read_text().split("\0")
        parent.kill()
    assert "CUDA_VISIBLE_DEVICES=1" in entries
    assert not dropped & {entry.split("=")[0] for entry in entries}


@pytest.mark.parametrize("device", ["opencl:0"], indirect=True)
def test_an_opencl_accelerator_is_no_gpu(gpudyno: Program, device: str) -> None:
    def is_gpu(device_type: int) -> bool:
        layer = f"{gpudyno.path.parent}/tests/libretyping_layer.so"
        env = {"OPENCL_LAYERS": layer, "STAND_IN_DEVICE_TYPE": str(device_type)}
        listed = gpudyno.result("devices", env=env | {"CUDA_VISIBLE_DEVICES": ""})["devices"]
        return any(one["spec"]["card"] for one in listed if one["id"] == device)

    gpu, accelerator, custom = 4, 8, 16
    if not is_gpu(gpu):
        pytest.skip("this OpenCL loader takes no layers")
    assert not is_gpu(accelerator)
    assert not is_gpu(custom)


def test_no_worker_outlives_a_killed_parent(faulty):
    parent, worker = start_stalling(faulty)
    with parent:
        parent.kill()
    assert is_gone(worker)


def with_libraries(folder):
    return {"LD_LIBRARY_PATH": f"{folder}:{os.environ.get('LD_LIBRARY_PATH', '')}"}


@pytest.mark.parametrize(
    ("version", "start", "code", "words", "status"),
    [
        (None, None, "no-driver", "No NVIDIA driver is installed", 0),
        (11040, 0, "driver-too-old", "too old: it serves CUDA 11.4", 3),
        (99000, 100, "no-visible-device", "shows no GPU", 0),
        (99000, 803, "driver-failed", "did not start", 3),
        (99000, "crash", "driver-failed", "crashed", 3),
    ],
)
def test_each_driver_problem_has_its_own_message(
    gpudyno, tmp_path, version, start, code, words, status
):
    if "without CUDA" in gpudyno("--device", "cuda:99").stderr:
        pytest.skip("this build has no CUDA")
    if version is None:
        (tmp_path / "libcuda.so.1").touch()
        env = with_libraries(tmp_path)
    else:
        env = with_libraries(BUILD / "tests/stand-in-driver")
        env |= {"STAND_IN_VERSION": str(version), "STAND_IN_STATUS": str(start)}

    asked = gpudyno("--device", "cuda:0", env=env)
    assert asked.returncode == 3
    assert words in asked.stderr

    done = gpudyno("run", "arithmetic.fma", "--quick", "--json", "-", env=env)
    result = json.loads(done.stdout)
    assert words in finding(result, code)["message"]
    on_cpu = [one["status"] for one in result["measurements"] if one["device"] == "cpu"]
    assert on_cpu == ["ok", "ok"]
    # A real GPU on the bus changes the verdict.
    if not Path("/dev/nvidiactl").exists():
        assert done.returncode == status


@contextmanager
def card_with_free(left):
    """Takes all but `left` bytes of the first GPU."""
    cuda = ctypes.CDLL("libcuda.so.1")
    context, memory, free, total = (ctypes.c_uint64() for _ in range(4))
    assert cuda.cuInit(0) == 0
    assert cuda.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0) == 0
    cuda.cuCtxSetCurrent(context)
    cuda.cuMemGetInfo_v2(ctypes.byref(free), ctypes.byref(total))
    assert cuda.cuMemAlloc_v2(ctypes.byref(memory), ctypes.c_uint64(free.value - left)) == 0
    try:
        yield
    finally:
        cuda.cuMemFree_v2(memory)
        cuda.cuDevicePrimaryCtxRelease_v2(0)


@pytest.mark.parametrize("device", ["cuda:0"], indirect=True)
def test_a_run_fits_a_gpu_with_one_gibibyte_free(gpudyno, device):
    with card_with_free(2**30):
        result = json.loads(gpudyno("--device", device, "--json", "-").stdout)
    headlines = [one for one in result["measurements"] if one["headline"]]
    assert [(one["benchmark"], one["reason"]) for one in headlines if one["status"] != "ok"] == []
    assert ("memory.triad", "vector") in by_case(result)


@pytest.mark.parametrize("device", ["cuda:0"], indirect=True)
def test_a_gpu_that_is_really_full_says_so(gpudyno, device):
    with card_with_free(2**26):
        result = gpudyno.result("run", "memory.read", "--device", device, status=3)
    assert "too full" in finding(result, "device-full")["message"]
