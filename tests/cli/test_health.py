"""`gpudyno health` on a stand-in node of eight GPUs, and what schedulers and monitors get of it."""

import json
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest
from program import ROOT, standing_in
from recorded import card, judge, recorded, save


def node(settings=""):
    return standing_in("nvml", STAND_IN_NVML=f"{settings} gpus=8")


def counted(result):
    return {
        (one.get("device"), one["code"], one["severity"])
        for one in result["findings"]
        if one["severity"] != "info"
    }


@pytest.fixture(autouse=True)
def _no_real_gpu(devices):
    if any(one["id"].startswith("cuda") for one in devices):
        pytest.skip("the stand-in node would lack this machine's GPU")


@pytest.mark.parametrize(
    "settings",
    [
        "",
        "old=1",
        "all=-1 text=1",
        "nvlinks=-1 fabric=2",
        "fabric-status=3",
        "busy=100 processes=3 reasons=4",
        "lifetime=40 nvlink-replays=9000 hot-ns=2000000000",
        "generation=1",
        "nvlinks=12",
        "nvlinks=0 fabric=0",
        "nvlinks=0 fabric=2",
        "bus-bits=128 ecc=0 3:width=2",
    ],
)
def test_a_sound_node_passes(gpudyno, settings):
    result = gpudyno.result("health", env=node(settings))
    assert counted(result) == set()
    assert (result["hosts"][0]["verdict"], result["hosts"][0]["action"]) == ("pass", "none")
    assert [one["verdict"] for one in result["devices"]] == ["pass"] * 8


@pytest.mark.parametrize(
    ("setting", "code", "action"),
    [
        ("earlier=1", "ecc-uncorrected", "reset"),
        ("sram=1", "sram-errors", "replace"),
        ("pending=1", "remap-pending", "reset"),
        ("failed=1", "remap-failed", "replace"),
        ("repair=1", "repair-pending", "reset"),
        ("recovery=1", "reset-required", "reset"),
        ("recovery=2", "reset-required", "reboot"),
        ("recovery=3", "reset-required", "drain"),
        ("recovery=4", "reset-required", "drain"),
        ("nvlinks=17", "nvlink-down", "reset"),
        ("nvlinks=0", "nvlink-down", "reset"),
        ("fabric=1", "fabric-down", "drain"),
        ("reasons=72", "overheating", "drain"),
        ("reasons=136", "power-brake", "drain"),
        ("width=8", "degraded-link", "drain"),
    ],
)
def test_a_fault_names_its_gpu_and_its_action(gpudyno, setting, code, action):
    done = gpudyno("health", "--brief", "--json", "h.json", env=node(f"3:{setting}"))
    line = f"fail: {action} [{code}] cuda:3 0000:c3:00.0 SN 1650000000103\n"
    assert (done.returncode, done.stdout) == (1, line)
    result = json.loads((gpudyno.folder / "h.json").read_text())
    assert counted(result) == {("cuda:3", code, "fault")}
    assert result["hosts"][0]["blamed"] == [
        {"device": "cuda:3", "serial": "1650000000103", "pci_address": "0000:c3:00.0"}
    ]
    assert gpudyno("report", "h.json", "--brief").stdout == line
    assert gpudyno("report", "h.json", "--accept", code).returncode == 0


@pytest.mark.parametrize(
    ("setting", "code"),
    [
        ("no-spare=1", "no-spare-rows"),
        ("ecc=0", "ecc-off"),
        ("nvlink-recoveries=1", "nvlink-errors"),
        ("fabric-health=41", "fabric-degraded"),
        ("fabric-status=999", "fabric-degraded"),
        ("recovery=5", "fabric-degraded"),
        ("reasons=8", "hardware-slowdown"),
        ("memory-celsius=96", "hot-memory"),
        ("hot-ns=90000000000", "thermal-slowdown"),
        ("overheated-ns=2000000000", "overheating"),
        ("braked-ns=2000000000", "power-brake"),
        ("limit=500000", "low-power-limit"),
    ],
)
def test_thin_evidence_is_a_warning(gpudyno, setting, code):
    result = gpudyno.result("health", env=node(f"5:{setting}"))
    assert counted(result) == {("cuda:5", code, "warning")}
    assert result["hosts"][0]["action"] == "none"


@pytest.mark.parametrize(
    ("settings", "status", "line"),
    [
        ("", 0, "pass: 8 GPUs"),
        ("2:lookup=15", 1, "fail: reboot [gpu-lost] cuda:2"),
        ("2:status=16", 1, "fail: reset [reset-required] cuda:2"),
        ("3:status=999", 3, "inconclusive: rerun [sensors-failed] cuda:3"),
        ("init=18", 1, "fail: drain [driver-failed]"),
        ("slow-start=1", 3, "inconclusive: rerun [sensors-failed]"),
        ("7:lookup=4", 1, "fail: drain [missing-cards]"),
        ("7:lookup=4 2:status=15", 1, "fail: reboot [gpu-lost] cuda:2"),
        ("fabric=2", 1, "fail: drain [fabric-down] cuda:0 0000:c0:00.0 SN 1650000000100 +7"),
        (
            "4:hang=1",
            3,
            "inconclusive: rerun [sensors-failed] cuda:4 0000:c4:00.0 SN 1650000000104",
        ),
    ],
)
def test_one_line_says_it_all(gpudyno, settings, status, line):
    done = gpudyno("health", "--expect", "cards=8", "--brief", env=node(settings))
    assert (done.returncode, done.stdout) == (status, line + "\n")


def test_without_a_driver_that_starts_nothing_passes(gpudyno):
    assert gpudyno("health").returncode == 3
    done = gpudyno("health", env=node("init=18"))
    assert (done.returncode, "Reboot" in done.stdout) == (3, True)


def test_it_never_loads_cuda_and_lists_what_it_cannot_read(gpudyno):
    done = gpudyno("health", env=node("old=1") | {"LD_DEBUG": "files"})
    assert "libnvidia-ml" in done.stderr
    assert "libcuda" not in done.stderr
    assert "the recovery action" in " ".join(done.stdout.split())


@pytest.mark.parametrize(
    ("xid", "state", "severity"),
    [
        ({"code": 119, "seconds_before": 60}, {}, "fault"),
        ({"code": 119, "seconds_before": 60}, {"recovery_action": 0}, "info"),
        ({"code": 119, "seconds_before": 9e4}, {}, "warning"),
        ({"code": 79, "seconds_before": 60}, {}, "info"),
        ({"code": 94, "seconds_before": 60}, {}, "warning"),
        ({"code": 94, "seconds_before": 9e4}, {}, "info"),
        ({"code": 31, "seconds_before": 60}, {}, None),
    ],
)
def test_an_xid_from_before_a_reset_is_history(gpudyno, xid, state, severity):
    result = recorded()
    card(result)["sensors"]["records"] = {"xids": [xid], **state}
    found = {one["code"]: one["severity"] for one in judge(gpudyno, result)["findings"]}
    assert found.get("xid") == severity


def test_a_health_check_merges_into_a_run_and_spoils_none_of_it(gpudyno):
    check = gpudyno.result("health", env=standing_in("nvml", STAND_IN_NVML="pending=1"), status=1)
    run = recorded()
    check["hosts"][0]["name"] = check["devices"][0]["host"] = card(run)["host"]
    check["devices"][0]["uuid"] = card(run)["uuid"]
    check["started"] = "2999-01-01T00:00:00Z"
    merged = gpudyno.result("report", *save(gpudyno, run, check), status=1)
    assert counted(merged) == {("cuda:0", "remap-pending", "fault")}
    assert card(merged)["spec"]["rated"] == card(run)["spec"]["rated"]


def test_a_line_of_a_fleet_names_the_worst_host_and_fits(gpudyno):
    hosts = {"a": "", "b" * 30: "1:failed=1", "c": "0:pending=1"}
    for name, settings in hosts.items():
        gpudyno("health", "--json", "{host}.json", env=node(settings) | {"GPUDYNO_HOST": name})
    line = gpudyno("report", *(f"{name}.json" for name in hosts), "--brief").stdout
    assert line.startswith(f"fail: replace {'b' * 30} [remap-failed] cuda:1 0000:c1:00.0")
    assert len(line) <= 81


def test_the_page_says_what_to_do(gpudyno, open_page):
    gpudyno("health", "--html", "h.html", env=node("6:sram=1"))
    text = open_page("h.html").inner_text("body")
    assert "replace, for sram-errors of cuda:6" in text
    assert "Memory\nunknown" in text


def test_metrics_hold_the_verdict_and_pass_promtool(gpudyno):
    env = node("3:earlier=2") | {"GPUDYNO_HOST": 'a"b\\'}
    for _ in range(2):
        assert gpudyno("health", "--prometheus", "h.prom", env=env).returncode == 1
    gpudyno("report", *save(gpudyno, recorded()), "--prometheus", "r.prom")
    texts = [(gpudyno.folder / name).read_text() for name in ("h.prom", "r.prom")]
    labels = 'command="health",host="a\\"b\\\\"'
    assert f'gpudyno_host_action{{{labels},action="reset"}} 1\n' in texts[0]
    assert f'gpudyno_gpu_uncorrected_errors{{{labels},device="cuda:3"}} 2\n' in texts[0]
    assert 'benchmark="memory.read"' in texts[1]
    assert gpudyno("health", "--prometheus", "0.json", env=env).returncode == 2
    if not shutil.which("promtool"):
        pytest.skip("promtool is not installed")
    for text, right in [(texts[0], True), (texts[1], True), (texts[0] + "gpudyno_x{ 1\n", False)]:
        checked = subprocess.run(["promtool", "check", "metrics"], input=text, text=True)
        assert (checked.returncode == 0) == right


LAYOUTS = {
    ("FieldValue", "nvmlFieldValue_t"): "field=fieldId scope=scopeId type=valueType "
    "status=nvmlReturn bits=value",
    ("PciInfo", "nvmlPciInfo_t"): "domain=domain bus=bus device=device",
    ("Temperature", "nvmlTemperature_v1_t"): "sensor=sensorType celsius=temperature",
    ("SramErrors", "nvmlEccSramErrorStatus_v1_t"): "threshold_exceeded=bThresholdExceeded",
    ("RepairStatus", "nvmlRepairStatus_v1_t"): "channel_pending=bChannelRepairPending "
    "tpc_pending=bTpcRepairPending",
    ("SpareRows", "nvmlRowRemapperHistogramValues_t"): "none=none",
    ("FabricInfo", "nvmlGpuFabricInfo_v2_t"): "status=status state=state health=healthMask",
    ("Event", "nvmlEventData_t"): "type=eventType data=eventData",
}


def test_our_layouts_are_those_of_nvidias_header():
    header = next(Path(sysconfig.get_path("purelib")).glob("nvidia/*/include/nvml.h"), None)
    if header is None:
        pytest.skip("nvidia-nvml-dev is not installed")

    def compiles(layouts):
        lines = ["#include <cstddef>", f'#include "{header}"', '#include "device/nvml_layouts.hpp"']
        lines += ["using namespace gpudyno::nvml;"]
        lines += ["static_assert(version_of<FabricInfo>(2) == nvmlGpuFabricInfo_v2);"]
        for (ours, theirs), members in layouts.items():
            lines += [f"static_assert(sizeof({ours}) == sizeof({theirs}));"]
            for a, b in (pair.split("=") for pair in members.split()):
                lines += [f"static_assert(offsetof({ours}, {a}) == offsetof({theirs}, {b}));"]
        command = ["c++", "-std=c++20", "-fsyntax-only", f"-I{ROOT}/src", "-xc++", "-"]
        return subprocess.run(command, input="\n".join(lines), text=True).returncode == 0

    assert compiles(LAYOUTS)
    assert not compiles({("Event", "nvmlEventData_t"): "data=eventType"})
