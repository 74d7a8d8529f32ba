"""A slip of the hand destroys no file, and what was said of one host stays with it."""

import json

import numpy as np
import pytest
from recorded import complaints, judge, on_host, recorded, save, scale_speed

OUTPUTS = {
    "result": ("report", "0.json", "--json"),
    "measurements": ("report", "0.json", "--csv"),
    "page": ("report", "0.json", "--html"),
    "comparison": ("compare", "0.json", "0.json", "--json"),
    "ratios": ("compare", "0.json", "0.json", "--csv"),
    "answer": ("offload", "--from", "0.json", "--add", "1e6", "--json"),
    "placement": ("place", "--device", "cpu", "--json"),
    "hits": ("spectrum", "in.cs8", "--device", "cpu", "--spikes"),
    "spectra": ("spectrum", "in.cs8", "--device", "cpu", "--spectra"),
}


@pytest.fixture
def folder(gpudyno):
    save(gpudyno, recorded())
    np.random.default_rng(1).normal(0, 8, 1 << 14).astype("i1").tofile(gpudyno.folder / "in.cs8")
    return gpudyno.folder


@pytest.mark.parametrize("kind", OUTPUTS)
def test_an_output_replaces_only_its_own_kind(gpudyno, folder, kind):
    (folder / "out").touch()
    first, second = (gpudyno(*OUTPUTS[kind], "out") for _ in range(2))
    assert first.returncode == second.returncode != 2
    assert first.stderr == second.stderr
    written = (folder / "out").read_bytes()
    assert written
    for other in OUTPUTS.keys() - {kind}:
        done = gpudyno(*OUTPUTS[other], "out")
        assert (done.returncode, "'out' is there already" in done.stderr) == (2, True), other
        assert (folder / "out").read_bytes() == written


@pytest.mark.parametrize("shape", [(4096,), (4096, 2)])
def test_spectra_do_not_replace_a_recording_of_reals(gpudyno, folder, shape):
    np.save(folder / "a.npy", np.ones(shape, "f4"))
    assert gpudyno(*OUTPUTS["spectra"], "a.npy").returncode == 2
    assert np.load(folder / "a.npy").shape == shape


@pytest.mark.parametrize("command", [("run", "--quick"), ("burn", "--for", "1s"), ("devices",)])
@pytest.mark.parametrize("option", ["--json", "--csv", "--html"])
def test_a_users_own_file_is_not_replaced(gpudyno, tmp_path, command, option):
    (tmp_path / "notes").write_text('{"mine": true}')
    assert gpudyno(*command, option, "notes").returncode == 2
    assert (tmp_path / "notes").read_text() == '{"mine": true}'


def test_the_first_of_a_numbered_set_is_not_taken_for_the_merged_result(gpudyno, tmp_path):
    names = save(gpudyno, *(on_host(recorded(), name) for name in "abc"))
    done = gpudyno("report", "--json", *names)
    assert (done.returncode, "--json is missing" in done.stderr) == (2, True)
    assert json.loads((tmp_path / "0.json").read_text()) == on_host(recorded(), "a")
    for output in ("9.json", "9.json", "all.json"):
        assert gpudyno("report", "--json", output, *names).returncode == 0
    assert gpudyno("report", "--json", "all.json", names[0]).returncode == 0


def given(name, **criteria):
    return on_host(recorded(), name) | {"criteria": criteria}


def faults(result):
    return {(one["host"], one["code"]) for one in result["findings"] if one["severity"] == "fault"}


def test_accept_stays_with_its_hosts(gpudyno):
    codes = ["slow-card", "slow-memory"]
    excused = scale_speed(given("a", accepted=codes), "memory", 0.4)
    other = scale_speed(given("b"), "memory", 0.4)
    assert judge(gpudyno, excused, given("b"))["verdict"] == "pass"
    merged = judge(gpudyno, excused, other)
    assert faults(merged) == faults(judge(gpudyno, merged, given("c"))) - {("b", "slow-card")}
    assert faults(merged) == {("b", "slow-memory")}
    assert judge(gpudyno, merged, options=("--accept", "slow-memory"))["verdict"] == "pass"


@pytest.mark.parametrize("order", [1, -1])
def test_expect_stays_with_its_hosts(gpudyno, order):
    merged = judge(gpudyno, *[given("a", cards=8), given("b", cards=1), given("c")][::order])
    assert faults(merged) == faults(judge(gpudyno, merged)) == {("a", "missing-cards")}
    assert judge(gpudyno, merged, options=("--expect", "cards=1"))["verdict"] == "pass"


def test_only_hosts_of_one_expectation_count_towards_it(gpudyno):
    assert complaints(judge(gpudyno, given("a", hosts=2), given("b", hosts=2), given("c"))) == {}
    short = judge(gpudyno, given("a", hosts=2), given("c"))
    assert complaints(short) == {"missing-hosts": "fault"}
    assert (short["verdict"], {host["action"] for host in short["hosts"]}) == ("fail", {"none"})
