import json

import pytest

JOB = ("--operations", "1e12", "--up", "2GB", "--down", "1GB")


def measurement(device, benchmark, variant, seconds, params=None, **work):
    return {
        "host": "box",
        "device": device,
        "benchmark": benchmark,
        "variant": variant,
        "params": params or {},
        "status": "ok",
        "seconds": {"median": seconds, "low": seconds, "high": seconds, "samples": 6},
        "bytes": 0,
        "flops": 0,
    } | work


@pytest.fixture
def machine():
    """Round rates: 1 and 50 TFLOP/s, 100 and 2000 GB/s, a link of 50 GB/s, 20 µs of overhead."""
    f32 = {"type": "f32"}
    order = f32 | {"m": 1000, "n": 1000, "k": 1000}
    measurements = [
        measurement("cpu", "memory.triad", "vector", 0.01, bytes=1e9),
        measurement("cpu", "arithmetic.fma", "chains", 1, f32, flops=2e12),
        measurement("cpu", "gemm.multiply", "vendor", 2e-3, order, flops=2e9),
        measurement("cuda:0", "memory.triad", "vector", 0.001, bytes=2e9),
        measurement("cuda:0", "arithmetic.fma", "chains", 1, f32, flops=25e12),
        measurement("cuda:0", "gemm.multiply", "vendor", 4e-5, order, flops=2e9),
        measurement("cuda:0", "offload.add", "pinned", 2e-5, bytes=12288),
    ]
    for way in ("upload", "download"):
        measurements.append(measurement("cuda:0", f"transfer.{way}", "pinned", 0.02, bytes=1e9))
        measurements.append(measurement("cuda:0", f"transfer.{way}", "pageable", 0.2, bytes=1e9))
    for threads in (1, 2, 4, 8):
        seconds = 0.25 + 0.75 / threads
        measurements.append(
            measurement("cpu", "offload.threads", "add", seconds, {"threads": threads}, bytes=1e9)
        )
    return {
        "schema": 1,
        "version": "0.1.0",
        "command": "run",
        "started": "2026-01-31T12:00:00Z",
        "complete": True,
        "verdict": "pass",
        "hosts": [{"name": "box"}],
        "devices": [
            {"host": "box", "id": "cpu", "name": "Processor"},
            {"host": "box", "id": "cuda:0", "name": "GPU", "spec": {"memory_bytes": 16e9}},
        ],
        "measurements": measurements,
        "findings": [],
    }


@pytest.fixture
def offload(gpudyno, machine, tmp_path):
    def ask(*arguments, status=0):
        (tmp_path / "box.json").write_text(json.dumps(machine))
        done = gpudyno("offload", "--from", "box.json", *arguments, "--json", "-")
        assert done.returncode == status, done.stderr
        answer = json.loads(done.stdout) if done.stdout else {"forecasts": []}
        shown = " ".join(done.stderr.split())
        return answer | {"shown": shown} | {one["device"]: one for one in answer["forecasts"]}

    return ask


def test_a_job_takes_its_transfers_and_the_slower_of_arithmetic_and_memory(offload):
    answer = offload(*JOB)
    cpu, card = answer["cpu"], answer["cuda:0"]
    assert (cpu["seconds"], cpu["bound_by"]) == (pytest.approx(1), "arithmetic")
    steps = {"overhead": 2e-5, "upload": 0.04, "kernel": 0.02, "download": 0.02}
    assert card["steps"] == pytest.approx(steps)
    assert (card["bound_by"], card["worth_it"]) == ("transfers", True)
    assert "Worth it: 12.5× as fast as the CPU" in answer["shown"]

    card = offload(*JOB, "--touched", "1TB")["cuda:0"]
    assert (card["steps"]["kernel"], card["bound_by"]) == (pytest.approx(0.5), "memory")
    assert offload(*JOB, "--like", "fma")["cuda:0"]["steps"]["kernel"] == pytest.approx(0.04)
    pageable = offload(*JOB, "--host-memory", "Pageable", "--type", "F32")["cuda:0"]
    assert pageable["steps"]["upload"] == pytest.approx(0.4)


def test_vector_add_pays_only_with_reuse(offload):
    answer = offload("--add", "1GB")
    card = answer["cuda:0"]
    assert (card["worth_it"], card["break_even_reuse"]) == (False, 3)
    assert "break_even_scale" not in card
    assert "Not worth it" in answer["shown"]
    assert not offload("--add", "1GB", "--reuse", 2)["cuda:0"]["worth_it"]
    assert offload("--add", "1GB", "--reuse", 3)["cuda:0"]["worth_it"]


def test_swept_sizes_take_the_place_of_the_peaks(offload, machine):
    small = {"type": "f32", "m": 100, "n": 100, "k": 100}
    machine["measurements"] += [
        measurement("cpu", "gemm.multiply", "vendor", 2e-5, small, flops=2e6),
        measurement("cpu", "offload.add", "direct", 1e-5, {"bytes": 10**6}, bytes=3e6),
        measurement("cpu", "offload.add", "direct", 4e-3, {"bytes": 10**8}, bytes=3e8),
    ]
    assert offload("--product", 100)["cpu"]["seconds"] == pytest.approx(2e-5)
    assert offload("--add", "10MB")["cpu"]["seconds"] == pytest.approx(3e7 / 150e9)
    assert offload("--add", "1GB")["cpu"]["seconds"] == pytest.approx(4e-2)


def test_the_sides_change_at_the_break_even_order(offload):
    order = offload("--product", 4096)["cuda:0"]["break_even_order"]
    assert offload("--product", int(order))["cuda:0"]["worth_it"]
    assert "time both" in offload("--product", int(order))["shown"]
    assert "time both" not in offload("--product", 2 * int(order))["shown"]
    assert not offload("--product", int(order) - 3)["cuda:0"]["worth_it"]
    assert offload("--product", 10)["cuda:0"]["bound_by"] == "overhead"
    described = ("--operations", 2 * 4096**3, "--up", "128MiB", "--down", "64MiB", "--growth", 1.5)
    scale = offload(*described)["cuda:0"]["break_even_scale"]
    assert 4096 * scale**0.5 == pytest.approx(order, abs=2)


def test_three_quarters_of_a_program_bound_it_at_four(offload):
    for share in (
        ("--share", "0.75"),
        ("--share", "75%"),
        ("--cpu-time", 1, "--program-time", 4 / 3),
    ):
        answer = offload(*JOB, *share)
        assert answer["program_bound"] == pytest.approx(4)
        assert answer["cuda:0"]["program_speed_up"] == pytest.approx(1 / (0.25 + 0.75 * 0.08002))
    assert "program_bound" not in offload(*JOB, "--share", 1)
    assert offload(*JOB, "--share", 0)["cuda:0"]["program_speed_up"] == 1


def test_the_serial_share_is_fitted(offload):
    answer = offload(*JOB)
    assert answer["cpu"]["scaling"][0]["serial_share"] == pytest.approx(0.25)
    assert "serial share of 25.0% and a bound of 4.00×" in answer["shown"]


def test_a_measured_time_needs_no_cpu_in_the_result(offload, machine):
    del machine["devices"][0]
    machine["measurements"] = [one for one in machine["measurements"] if one["device"] != "cpu"]
    assert offload(*JOB, "--cpu-time", "800.2ms")["cuda:0"]["speed_up"] == pytest.approx(10)
    assert "speed_up" not in offload(*JOB, status=3)["cuda:0"]


def test_what_was_not_measured_is_named_and_never_guessed(offload, machine):
    assert "arithmetic.fma f64" in offload(*JOB, "--type", "f64", status=3)["cuda:0"]["reason"]
    assert "gemm.multiply bf16" in offload(*JOB, "--type", "bf16", status=3)["cuda:0"]["reason"]
    for one in machine["measurements"]:
        if one["benchmark"] == "transfer.upload":
            one |= {"status": "wrong", "reason": "a bit flipped"}
    assert "transfer.upload pinned" in offload(*JOB, status=3)["shown"]


def test_a_gpu_that_gave_a_wrong_answer_gets_a_warning(offload, machine):
    assert "Warning" not in offload(*JOB)["shown"]
    wrong = {"status": "wrong", "reason": "a bit flipped"}
    machine["measurements"].append(measurement("cuda:0", "memory.write", "vector", 1) | wrong)
    shown = offload(*JOB)["shown"]
    assert "cuda:0 GPU Warning: the result has 1 wrong or failed measurement" in shown
    assert shown.count("a bit flipped") == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        *(
            ([*JOB, "--share", word], "--share takes a share from 0 to 1")
            for word in ("1.01", "-0.1", "nan", "0,5")
        ),
        ([*JOB, "--cpu-time", "0"], "--cpu-time takes a time"),
        ([*JOB, "--cpu-time", "2", "--program-time", "1"], "at least the job's own time"),
        ([*JOB, "--program-time", "1"], "goes with --cpu-time"),
        ([*JOB, "--reuse", "0"], "--reuse takes a count from 1"),
        ([*JOB, "--growth", "0"], "--growth takes a power from 1 to 4"),
        ([*JOB, "--type", "f8"], "--type takes one of f32"),
        ([*JOB, "--add", "1GB"], "in one way"),
        ([], "in one way"),
        (["--up", "0"], "does nothing"),
        (["--up", "-1GB"], "--up takes bytes from 0"),
        (["--up", "3 furlongs"], "64MiB or 1.5GB, not '3 furlongs'"),
        (["--up", "17GB"], "too large for memory"),
        (["--operations", "1e999"], "--operations takes a count from 1 to 1e24"),
        (["--add", "0"], "--add takes bytes from 1"),
        (["--product", "0"], "--product '0' has a side that is zero or negative"),
        (["--product", "100000"], "--product 100000 is too large for memory"),
    ],
)
def test_a_bad_job_is_refused_by_name(offload, arguments, cause):
    assert cause in offload(*arguments, status=2)["shown"]
