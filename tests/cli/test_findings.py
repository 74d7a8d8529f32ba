"""Each finding, from a real result that is altered in that one way."""

import itertools

import pytest
from program import Program
from recorded import (
    CARD,
    card,
    cases,
    complaints,
    judge,
    on_host,
    recorded,
    save,
    scale_speed,
    severities,
    spoil,
    with_cards,
)


def sensors(**readings):
    return lambda result: card(result)["sensors"].update(readings)


def slowed_by(reason):
    def alter(result):
        seen = card(result)["sensors"]
        seen["slowed_seconds"][reason] = seen["load_seconds"] * 0.9

    return alter


def speed(prefix, factor):
    return lambda result: scale_speed(result, prefix, factor)


def spec(**facts):
    return lambda result: card(result)["spec"].update(facts)


def old_slot(generation):
    def alter(result):
        link = {"generation": generation, "width": 16}
        card(result)["spec"]["link"] = card(result)["sensors"]["link"] = link

    return alter


def host_problem(code):
    problem = {"code": code, "message": "It is so.", "advice": "Mend it."}
    return lambda result: result["hosts"][0].update(problems=[problem])


ALTERATIONS = [
    ("wrong-result", "fault", lambda result: spoil(cases(result, "memory")[0], "wrong")),
    ("failed-measurement", "fault", lambda result: spoil(cases(result, "memory")[0], "failed")),
    *[
        ("slow-memory", "fault", speed(f"memory.{name}", 0.85))
        for name in ("", "read", "write", "copy", "triad")
    ],
    ("slow-arithmetic", "fault", speed("arithmetic", 0.8)),
    ("slow-gemm", "fault", speed("gemm", 0.4)),
    ("slow-transfer", "warning", speed("transfer.upload", 0.5)),
    ("slow-transfer", "fault", speed("transfer", 0.1)),
    ("over-limit", "fault", speed("memory.read", 1.1)),
    ("over-limit", "fault", speed("arithmetic", 1.06)),
    ("degraded-link", "warning", sensors(link={"generation": 5, "width": 8})),
    ("degraded-link", "fault", sensors(link={"generation": 5, "width": 4})),
    ("degraded-link", "fault", sensors(link={"generation": 4, "width": 16})),
    ("slow-slot", "warning", old_slot(4)),
    ("slow-slot", "fault", old_slot(1)),
    ("pcie-replays", "warning", sensors(new_replays=3)),
    ("pcie-replays", "fault", sensors(new_replays=500)),
    ("thermal-slowdown", "warning", slowed_by("thermal")),
    ("overheating", "fault", slowed_by("hardware-thermal")),
    ("power-brake", "fault", slowed_by("power-brake")),
    ("hardware-slowdown", "fault", slowed_by("hardware")),
    ("low-power-limit", "warning", sensors(power_limit_watts=400)),
    ("low-clock", "warning", sensors(highest_clock_hz=1.41e9)),
    ("low-clock", "warning", sensors(highest_memory_clock_hz=1.593e9)),
    ("ecc-corrected", "warning", sensors(new_corrected_errors=2)),
    ("ecc-uncorrected", "fault", sensors(new_uncorrected_errors=1)),
    ("ecc-uncorrected", "fault", sensors(earlier_uncorrected_errors=1)),
    ("gpu-lost", "fault", sensors(lost=True)),
    ("reset-required", "fault", sensors(reset_required=True)),
    ("remap-pending", "fault", sensors(remap_pending=True)),
    ("remap-failed", "fault", sensors(remap_failed=True)),
    ("other-process", "warning", sensors(other_processes=1)),
    ("other-process", "warning", sensors(busy_before=0.9)),
    ("mig", "info", sensors(mig=True)),
    ("mps", "info", sensors(mps=True)),
    ("display-watchdog", "info", spec(watchdog=True)),
    ("not-checked", "info", lambda result: card(result).pop("sensors")),
]


@pytest.mark.parametrize("name", ["h100", "h100-burn", "h200"])
def test_a_healthy_gpu_passes_without_a_warning(gpudyno, name):
    judged = judge(gpudyno, recorded(name))
    assert (complaints(judged), card(judged)["verdict"]) == ({}, "pass")


@pytest.mark.parametrize(("code", "severity", "alter"), ALTERATIONS)
def test_one_alteration_gives_one_finding(gpudyno, code, severity, alter):
    result = recorded()
    alter(result)
    judged = judge(gpudyno, result)
    (finding,) = judged["findings"]
    assert (finding["code"], finding["severity"], finding["device"]) == (code, severity, CARD)
    assert finding["message"]
    assert finding["advice"]
    assert (
        judged["verdict"] == card(judged)["verdict"] == ("fail" if severity == "fault" else "pass")
    )
    assert card(judged, "cpu")["verdict"] == "pass"
    if code in ("wrong-result", "failed-measurement"):
        assert gpudyno("report", "0.json", "--accept", code).returncode == 2
    else:
        accepted = judge(gpudyno, result, options=["--accept", code])
        assert (accepted["verdict"], complaints(accepted)) == ("pass", {})
        assert judge(gpudyno, accepted)["verdict"] == "pass"


def test_a_gpu_without_a_driver_is_inconclusive(gpudyno):
    result = recorded()
    host_problem("card-without-driver")(result)
    assert judge(gpudyno, result)["verdict"] == "inconclusive"
    assert judge(gpudyno, result, options=["--accept", "card-without-driver"])["verdict"] == "pass"


def test_a_gpu_that_cuda_lacks_is_a_fault(gpudyno: Program) -> None:
    result = recorded()
    host_problem("gpu-absent")(result)
    assert severities(judge(gpudyno, result)) == {"gpu-absent": "fault"}


def test_slowness_on_a_shared_gpu_is_inconclusive(gpudyno):
    result = scale_speed(recorded(), "memory", 0.5)
    sensors(other_processes=1)(result)
    judged = judge(gpudyno, result)
    assert complaints(judged) == {"other-process": "warning", "slow-memory": "warning"}
    assert judged["verdict"] == card(judged)["verdict"] == "inconclusive"


def test_a_power_cap_excuses_slow_arithmetic_only_at_the_default_limit(gpudyno):
    result = scale_speed(recorded(), "arithmetic", 0.7)
    sensors(capped_clock_hz=1.4e9)(result)
    assert judge(gpudyno, result)["findings"] == []
    sensors(power_limit_watts=250)(result)
    judged = judge(gpudyno, result)
    assert judged["verdict"] == "fail"
    assert "likely cause is its lowered power limit" in judged["findings"][0]["message"]
    assert judge(gpudyno, result, options=["--accept", "low-power-limit"])["verdict"] == "pass"


def test_a_rate_is_held_against_the_highest_clock_seen(gpudyno):
    result = scale_speed(recorded(), "arithmetic", 1.2)
    sensors(highest_clock_hz=1.98e9 * 1.2)(result)
    judged = judge(gpudyno, result)
    assert judged["findings"] == []
    before, after = (cases(one, "arithmetic")[0]["limit"] for one in (recorded(), judged))
    assert after["share"] == pytest.approx(before["share"])


@pytest.mark.parametrize("factor", [0.1, 10])
def test_the_processors_peak_is_never_a_fault(gpudyno, factor):
    assert judge(gpudyno, scale_speed(recorded(), "arithmetic", factor, "cpu"))["findings"] == []


@pytest.mark.parametrize("wsl", [False, True])
def test_a_healthy_laptop_passes(gpudyno, wsl):
    result = scale_speed(scale_speed(recorded(), "arithmetic", 1.35), "transfer", 0.45)
    card(result)["name"] = "NVIDIA GeForce RTX 4070 Laptop GPU"
    spec(watchdog=True, ecc=False, memory_bus_bits=128)(result)
    narrow = {"generation": 5, "width": 8}
    sensors(link=narrow, power_limit_watts=560, highest_clock_hz=2.7e9, busy_before=0.1)(result)
    slowed_by("power-cap")(result)
    if wsl:
        del card(result)["sensors"]
    judged = judge(gpudyno, result)
    assert (judged["verdict"], complaints(judged)) == ("pass", {})


def test_a_gpu_without_known_limits_is_not_called_slow(gpudyno):
    result = scale_speed(recorded(), "", 0.1)
    del card(result)["spec"]["rated"]
    assert "slow-memory" in severities(judge(gpudyno, result))
    for one in result["measurements"]:
        one.pop("limit", None)
    (finding,) = judge(gpudyno, result)["findings"]
    assert "memory against a rated limit" in finding["message"]


def test_a_burn_that_sags_is_named(gpudyno):
    result = recorded("h100-burn")
    points = result["timelines"][-1]["points"]
    for point in points[len(points) // 3 :]:
        point["flops_per_second"] *= 0.7
    assert severities(judge(gpudyno, result)) == {"rate-drop": "warning"}


def places(judged):
    return [(one["code"], one["host"], one["device"]) for one in judged["findings"]]


@pytest.mark.parametrize("count", [2, 8])
def test_a_gpu_that_is_slower_than_its_siblings(gpudyno, count):
    result = with_cards(recorded(), count)
    assert judge(gpudyno, result)["findings"] == []
    judged = judge(gpudyno, scale_speed(result, "memory", 0.905, "cuda:1"))
    assert places(judged) == [("slow-card", "node1", "cuda:1")]
    assert [card(judged, name)["verdict"] for name in (CARD, "cuda:1")] == ["pass", "fail"]
    card(result, "cuda:1")["name"] = "Another model"
    assert judge(gpudyno, result)["findings"] == []


def test_a_pair_that_is_slower_than_the_others(gpudyno):
    result = with_cards(recorded(), 4)
    for source, target in itertools.permutations(range(4), 2):
        seconds = 2e-3 if (source, target) == (1, 3) else 1e-3
        result["measurements"].append(
            {
                "host": "node1",
                "device": f"cuda:{source}",
                "benchmark": "transfer.peer",
                "variant": "direct",
                "params": {"to": f"cuda:{target}"},
                "status": "ok",
                "bytes": 2**28,
                "seconds": {"median": seconds, "low": seconds, "high": seconds, "samples": 6},
            }
        )
    judged = judge(gpudyno, result)
    assert (places(judged), judged["verdict"]) == ([("slow-pair", "node1", "cuda:1")], "fail")
    assert "to cuda:3" in judged["findings"][0]["message"]


def test_a_fleet_names_its_slow_host_and_gpu(gpudyno):
    hosts = [on_host(recorded(), f"n{number}") for number in range(20)]
    scale_speed(hosts[7], "memory", 0.905)
    scale_speed(hosts[12], "arithmetic", 0.5, "cpu")
    assert places(judge(gpudyno, *hosts)) == [
        ("slow-card", "n7", CARD),
        ("slow-host", "n12", "cpu"),
    ]
    shown = gpudyno("report", *save(gpudyno, *hosts)).stdout
    assert "20 hosts and 40 devices: 39 pass, 1 fail" in shown
    assert len(shown.splitlines()) < 60


@pytest.mark.parametrize(
    ("expected", "codes"),
    [("cards=2,hosts=1", set()), ("cards=3", {"missing-cards"}), ("Hosts=2", {"missing-hosts"})],
)
def test_fewer_than_expected_is_a_fault(gpudyno, expected, codes):
    judged = judge(gpudyno, with_cards(recorded(), 2), options=["--expect", expected])
    assert severities(judged) == dict.fromkeys(codes, "fault")


@pytest.mark.parametrize(
    "options",
    [
        ("--expect", word)
        for word in ("", "cards", "gpus=8", "cards=-1", "cards=8x", "cards=9999999999")
    ]
    + [("--accept", "slow-memroy")],
)
def test_bad_criteria_are_refused_before_the_work(gpudyno, options):
    done = gpudyno("burn", *options)
    assert done.returncode == 2
    assert options[0] in done.stderr
