"""Problem files, which need neither a device nor a source to be listed or refused."""

import json
import os
from pathlib import Path

import pytest


def changed_power(gpudyno, examples, old, new):
    text = (examples / "power.toml").read_text()
    assert old in text
    (gpudyno.folder / "power.toml").write_text(text.replace(old, new))
    return text[: text.index(old)].count("\n") + 1


def test_the_list_starts_with_the_count_however_the_file_was_saved(gpudyno, examples):
    text = (examples / "matrix_product.toml").read_text()
    (gpudyno.folder / "saved.toml").write_text("\ufeff" + text, newline="\r\n")
    lines = gpudyno("tune", "saved.toml", "--list").stdout.splitlines()
    assert lines[:2] == ["33 valid configurations of 36", "SIDE=16,EACH=1,DEPTH=16"]
    assert len(lines) == 34


def test_a_single_configuration_is_listed_in_the_singular(gpudyno):
    (gpudyno.folder / "one.toml").write_text(
        'source = "k.cu"\nkernel = "k"\nargs = ["out f32 y[8]"]\nblock = "B"\ngrid = 1\n'
        "[tune]\nB = [8]"
    )
    assert gpudyno("tune", "one.toml", "--list").stdout == "1 valid configuration of 1\nB=8\n"


@pytest.mark.parametrize(
    ("old", "new", "fix"),
    [
        ("flops ", "flop ", "did you mean 'flops'?"),
        ("BLOCK * ITEMS)", "BLOCK * ITEM)", "did you mean 'ITEMS'?"),
        ("out f32", "out float", "did you mean 'f32'?"),
        ("in c32", "input c32", "did you mean 'in'?"),
        ("normal(0, 1)", "randn()", "normal(MEAN, DEVIATION)"),
        ("out f32", "f32", "write an array as"),
        ('"2**26"', "2**26", "go in quotes"),
        ('"2**26"', '"2^26"', "2**26"),
        ('"2**26"', '"4 * 2^10"', "2**26"),
        ('"2**26"', '"2**64"', "overflow"),
        ("BLOCK * ITEMS)", "BLOCK - 32)", "BLOCK=32: division by zero"),
        ('"3 * n"', '"n > 0 && n < 9"', "write 'and'"),
        ('"3 * n"', '"' + "(" * 3000 + "n" + ")" * 3000 + '"', "nested over"),
        ("[tune]", "[tune]\n" + "".join(f'P{i} = "range(99)"\n' for i in range(5)), "too large"),
    ],
    ids=lambda value: value[:20],
)
def test_a_mistake_gives_file_line_and_fix(gpudyno, examples, old, new, fix):
    line = changed_power(gpudyno, examples, old, new)
    done = gpudyno("tune", "power.toml", "--list")
    assert (done.returncode, done.stdout) == (2, "")
    assert f"power.toml:{line}: " in done.stderr
    assert fix in done.stderr


@pytest.mark.parametrize(
    "line", ['flops = "3 * n"', 'where = ["n > 1"]', 'flags = ["-O3"]', 'bytes = "n"']
)
def test_a_key_below_size_is_not_taken_for_a_size(gpudyno, examples, line):
    number = changed_power(gpudyno, examples, "[tune]", f"{line}\n[tune]")
    done = gpudyno("tune", "power.toml", "--list")
    assert done.returncode == 2
    assert f"power.toml:{number}: '{line[:5]}' belongs above the first [table]" in done.stderr


def test_a_caret_in_a_size_is_not_taken_for_a_power(gpudyno, examples):
    done = gpudyno("tune", examples / "power.toml", "--list", "--size", "n=2^20")
    assert (done.returncode, "--size: ^ is exclusive or" in done.stderr) == (2, True)


def test_sizes_may_be_listed_with_commas(gpudyno):
    (gpudyno.folder / "k.toml").write_text(
        'source = "k.cu"\nkernel = "k"\nargs = ["out f32 y[8]"]\nblock = 8\ngrid = 1\n'
        'size = { m = 1, n = 1 }\ntune.B = "[m, n]"'
    )
    listed = gpudyno("tune", "k.toml", "--list", "--size", "m=1<<5>>2,n=max(4, 5)").stdout
    assert listed.splitlines()[1:] == ["B=8", "B=5"]


@pytest.mark.parametrize("default", [2, "2", 2.0, [2]])
def test_a_t1_default_is_the_baseline_however_it_is_spelled(gpudyno, default):
    parameter = {"Name": "A", "Type": "float", "Values": "[3.0, 2.0]", "Default": default}
    kernel = {"Language": "CUDA", "KernelName": "k", "KernelFile": "k.cu"}
    problem = {
        "ConfigurationSpace": {"TuningParameters": [parameter]},
        "KernelSpecification": kernel | {"LocalSize": {"X": "1"}, "GlobalSize": {"X": "1"}},
    }
    (gpudyno.folder / "saved.t1").write_text("\ufeff" + json.dumps(problem))
    assert gpudyno("tune", "saved.t1", "--list").stdout.splitlines()[1:] == ["A=2.0", "A=3.0"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--budget", "soon"], "not a budget"),
        (["--only", "BLOCK=3"], "the values of BLOCK are"),
        (["--size", "m=3"], "[size] has no 'm'"),
        (["--device", "cpu"], "cannot run CUDA source"),
        (["--t4", "no/such/folder"], "cannot write"),
        (["--t4", "same", "--json", "same"], "two outputs"),
    ],
)
def test_bad_usage_is_refused_before_any_work(gpudyno, examples, arguments, message):
    done = gpudyno("tune", examples / "power.toml", *arguments)
    assert done.returncode == 2
    assert message in done.stderr


@pytest.mark.parametrize(
    ("name", "first_line"),
    [
        ("CoulombSum2dScript", "14784 valid configurations of 16128"),
        ("ClTuneGemm", "5788 valid configurations of 26244"),
        ("convolution_milo", "4362 valid configurations of 10240"),
        ("hotspot_milo", "82984 valid configurations of 4440000"),
    ],
)
def test_public_t1_problems_give_their_counts(gpudyno, name, first_line):
    if "GPUDYNO_TEST_DATA" not in os.environ:
        pytest.skip("GPUDYNO_TEST_DATA does not name the folder of public data")
    file = Path(os.environ["GPUDYNO_TEST_DATA"]).resolve() / f"tuning/{name}.json"
    assert gpudyno("tune", file, "--list").stdout.partition("\n")[0] == first_line
