import json
import re

import pytest


def test_a_size_runs_each_rung_against_the_cpu(gpudyno, device, tmp_path):
    sizes = ("--size", "17x100X33", "--size", "17,100,33")
    done = gpudyno(*sizes, "--quick", "--device", "cpu", "--device", device, "--json", "r.json")
    assert done.returncode == 0, done.stderr
    measured = json.loads((tmp_path / "r.json").read_text())["measurements"]
    rungs = [
        one["variant"]
        for one in measured
        if (one["device"], one["benchmark"], one["status"]) == (device, "gemm.multiply", "ok")
        and one["params"] == {"type": "f64", "m": 17, "n": 100, "k": 33}
    ]
    expected = {
        "cpu": ["serial", "vendor"],
        "cuda:0": ["naive", "tiled", "tuned", "vendor"],
        "opencl:0": ["naive", "tiled"],
    }
    assert rungs == expected[device]
    assert re.search(r"Its BLAS is OpenBLAS \S+ with \w+ kernels", done.stdout)
    assert ("with transfers" in " ".join(done.stdout.split())) == (device != "cpu")


def test_a_slow_serial_product_is_skipped_and_gives_no_speed_up(gpudyno):
    done = gpudyno("run", "gemm", "--size", "1400", "--quick", "--device", "cpu")
    assert "N/A: one serial GEMM would take more than 0.2 s" in done.stdout
    assert not re.search(r"GFLOP/s.*serial", done.stdout)


@pytest.mark.parametrize(
    ("size", "cause"),
    [
        ("0", "has a side that is zero or negative"),
        ("-5", "has a side that is zero or negative"),
        ("4x-4x4", "has a side that is zero or negative"),
        ("99999999999999999999", "is too large"),
        ("4x4", "is not a size"),
        ("4x4x4x", "is not a size"),
        ("4.5", "is not a size"),
        ("1073741824", "is too large for memory"),
        ("3000000", "is too large for memory"),
    ],
)
def test_a_bad_size_is_refused_by_name(gpudyno, size, cause):
    done = gpudyno("run", "gemm", "--size", size)
    assert (done.returncode, done.stdout) == (2, "")
    assert re.search(f"--size '?{size}'? {cause}", done.stderr)


def test_a_size_needs_its_group(gpudyno):
    done = gpudyno("run", "memory", "--size", "100")
    assert done.returncode == 2
    assert "--size is for the group gemm" in done.stderr


def test_the_page_plots_the_speed_ups(gpudyno, devices, open_page):
    if len(devices) < 2:
        pytest.skip("this machine has only its CPU")
    both = ("--device", "cpu", "--device", devices[1]["id"])
    gpudyno("--size", 30, "--size", 60, "--quick", *both, "--html", "page.html")
    captions = open_page("page.html").locator("figcaption").all_inner_texts()
    for kind in ("f32", "f64"):
        for title in (
            "rate",
            "speed-up over the CPU's BLAS",
            "speed-up over three loops on one core",
        ):
            assert f"{kind}: {title}" in captions
