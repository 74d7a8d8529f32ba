"""From a stand-in NVML to findings. Any device but the CPU is watched, so PoCL will do."""

import json

import pytest
from program import Program, standing_in
from recorded import card, judge, recorded, severities

pytestmark = pytest.mark.parametrize("device", ["cuda:0", "opencl:0"], indirect=True)

AILMENTS = (
    "clock=1200 limit=300000 width=8 card=6 replays=5 corrected=2 uncorrected=1 pending=1 "
    "failed=1 processes=1 mig=1 mps=1"
)


def watched(gpudyno, device, settings, *arguments):
    env = standing_in("nvml", STAND_IN_NVML=settings)
    arguments = arguments or ("run", "transfer.duplex", "--quick")
    done = gpudyno(*arguments, "--device", device, "--json", "-", env=env)
    return json.loads(done.stdout)


def codes_on_a_card(gpudyno, result):
    """What those readings would mean on the recorded GPU."""
    real = recorded()
    card(real)["sensors"] = result["devices"][0]["sensors"]
    return set(severities(judge(gpudyno, real)))


def test_healthy_readings_raise_nothing(gpudyno, device):
    result = watched(gpudyno, device, "")
    assert result["devices"][0]["sensors"]["highest_celsius"] == 61
    assert codes_on_a_card(gpudyno, result) == set()


def test_each_reading_reaches_its_finding(gpudyno, device):
    assert codes_on_a_card(gpudyno, watched(gpudyno, device, AILMENTS)) == {
        *("low-clock", "low-power-limit", "degraded-link", "slow-slot", "pcie-replays"),
        *("ecc-corrected", "ecc-uncorrected", "remap-pending", "remap-failed"),
        *("other-process", "mig", "mps"),
    }


@pytest.mark.parametrize(
    ("settings", "codes"),
    [
        ("reasons=4 clock=1400", set()),
        ("reasons=1536", set()),
        ("reasons=1024 clock=1200", {"low-clock"}),
        ("reasons=8", {"hardware-slowdown"}),
        ("reasons=200", {"overheating", "power-brake"}),
        ("reasons=32 old=1 pending=1", {"thermal-slowdown", "remap-pending"}),
    ],
)
def test_a_burn_records_why_the_clock_is_held(gpudyno, device, settings, codes):
    result = watched(gpudyno, device, settings, "burn", "--for", "0.5", "--memory", "0.001")
    # A burn does not load the link.
    assert codes_on_a_card(gpudyno, result) - {"not-checked"} == codes
    point = result["timelines"][0]["points"][0]
    assert (point["watts"], point["celsius"]) == (650, 61)
    assert point["slowed_by"]
    assert "per joule" in result["notes"][0]["text"]


def test_a_capped_clock_is_noted_only_for_arithmetic(gpudyno, device):
    for name, clock in (("arithmetic.fma", 1.4e9), ("transfer.duplex", None)):
        result = watched(gpudyno, device, "reasons=4 clock=1400", "run", name, "--quick")
        assert result["devices"][0]["sensors"].get("capped_clock_hz") == clock


@pytest.mark.parametrize(
    ("settings", "code"),
    [
        ("status=15", "gpu-lost"),
        ("lookup=15", "gpu-lost"),
        ("status=16", "reset-required"),
        ("earlier=2", "ecc-uncorrected"),
    ],
)
def test_what_went_wrong_before_the_command_is_found(
    gpudyno: Program, device: str, settings: str, code: str
) -> None:
    assert codes_on_a_card(gpudyno, watched(gpudyno, device, settings)) - {"not-checked"} == {code}


@pytest.mark.parametrize(
    ("xid", "severity", "action"),
    [(13, None, "none"), (63, "warning", "none"), (119, "fault", "reset"), (79, "fault", "reboot")],
)
def test_an_xid_under_load_is_heard(gpudyno, device, xid, severity, action):
    real = recorded()
    card(real)["sensors"] = watched(gpudyno, device, f"xid={xid}")["devices"][0]["sensors"]
    judged = judge(gpudyno, real)
    assert (severities(judged).get("xid"), judged["hosts"][0]["action"]) == (severity, action)


def test_an_nvlink_that_sleeps_is_up(gpudyno: Program, device: str) -> None:
    assert watched(gpudyno, device, "nvlinks=13")["devices"][0]["sensors"]["nvlinks_up"] == 13


def test_a_busy_gpu_has_another_user(gpudyno, device):
    result = watched(gpudyno, device, "busy=99 processes=-1")
    assert codes_on_a_card(gpudyno, result) == {"other-process"}


def test_what_is_not_supported_is_not_zero(gpudyno, device):
    result = watched(gpudyno, device, "all=-1")
    assert set(result["devices"][0]["sensors"]) - {"records"} == {"load_seconds"}
    assert set(result["devices"][0]["sensors"].get("records", {})) <= {"kernel_log_read", "xids"}
    assert codes_on_a_card(gpudyno, result) == {"not-checked"}


def test_a_crash_in_nvml_costs_only_the_sensors(gpudyno, device):
    result = watched(gpudyno, device, "crash=1")
    assert severities(result)["sensors-failed"] == "warning"
    assert [one["status"] for one in result["measurements"]] == ["ok"]
