"""Cadences, injections, lists, the page, and what `gpudyno drift` refuses."""

import csv
import json
import os
import re
import signal
import time
from pathlib import Path

import numpy as np
import pytest
from observatory import BIN, TOP, Sky, assert_lines, filterbank, guppi_blocks, voltages

HOSTILE = '=cmd|</script><img src=x onerror=alert(1)>\n\t:"é'


def save_cadence(drift, plant, **keys):
    names = []
    for place, letter in enumerate("ABACAD"):
        sky = Sky(start=320.0 * place, seed=place)
        plant(sky, place, letter == "A")
        names.append(drift.save(f"{place}.fil", sky.file(**{"source_name": letter} | keys)))
    return names


def test_an_event_is_in_every_a_scan_and_in_no_other(drift, on_device):
    def plant(sky, place, on):
        sky.add(500, -0.05, 40)  # Everywhere.
        sky.add(1500, 0.02, 14 if on else 8)  # Only weaker away from the target.
        if on:
            sky.add(3000, 0.12, 40).add(7500, 2.0, 150).add(3500, 0, 30)
        if place in (0, 2):
            sky.add(4200, -0.1, 40)  # Missing from the last A.
        if on or place == 3:
            sky.add(2200, 0.03, 40)  # In one other scan.
        if place == 1:
            sky.add(3000 - 0.72 * 460 / BIN, -0.6, 300)  # Crosses the first event's line.

    names = save_cadence(drift, plant)
    events = drift.signals(*names, "--cadence", "abacad", *on_device, option="--events")
    assert_lines(
        events, [(TOP - 3000 * BIN, 0.12), (TOP - 7500 * BIN, 2.0), (TOP - 3500 * BIN, 0)], hertz=8
    )
    assert "warning" not in drift.last.stderr
    assert drift.signals(*names, "--cadence", "BABACA", option="--events") == []
    drift(*names, "--cadence", "AABBCC")
    assert "cadence's order" in drift.last.stderr


def test_a_burst_on_the_line_or_no_data_there_makes_no_event(drift):
    def plant(sky, _, on):
        sky.add(2000, 0, 500, rows=slice(None) if on else slice(3, 5)).add(4000, 0, 100)
        if on:
            sky.add(6000, 0.01, 40)
        else:
            sky.powers[:, 3900:4100] = np.nan

    (event,) = drift.signals(*save_cadence(drift, plant), "--cadence", "ABACAD", option="--events")
    assert event["channel"] == 6000
    said = " ".join(drift.last.stderr.split())
    assert "1 more in another scan" in said
    assert "no other scan has data there" in said


def test_noise_in_the_other_scans_takes_no_event_away(drift):
    def plant(sky, _, on):
        for place in range(40 * on):
            sky.add(1500 + 130 * place, 0.5 - place / 1000, 60)

    assert (
        len(drift.signals(*save_cadence(drift, plant), "--cadence", "ABACAD", option="--events"))
        == 40
    )


def test_one_coarse_channel_keeps_its_numbers(drift):
    name = drift.save("a.fil", Sky().add(5000, 0.2, 50).file())
    (one,) = drift.signals(name, "--coarse-width", 2048, "--channel", 2, "--dat", "a.dat")
    fields = (drift.folder / "a.dat").read_text().splitlines()[9].split("\t")
    assert (one["channel"], fields[5], fields[10]) == (5000, "904", "2")


def test_times_count_from_the_first_file_and_a_stem_is_one_scan(drift):
    names = save_cadence(drift, lambda sky, *_: sky.add(500, -0.05, 40))[:2]
    signals = sorted(drift.signals(*names), key=lambda one: one["scan"])
    assert [one["time_s"] for one in signals] == pytest.approx([0, 320], abs=1e-3)
    blocks = guppi_blocks(voltages(2, 8192))
    parts = [drift.save(f"a.000{i}.raw", b"".join(blocks[4 * i : 4 * i + 4])) for i in (0, 1)]
    assert "16 rows" in drift(*parts).stdout
    assert "scans" not in drift.last.stdout


def recovered(text):
    rows = re.findall(r"^ +\S+ to \S+((?: +\d+ of \d+){4})$", text, re.M)
    return np.array(
        [[int(a) / int(b) for a, b in re.findall(r"(\d+) of (\d+)", row)] for row in rows]
    )


def test_injections_show_what_smearing_costs_and_leave_the_list_alone(drift, on_device):
    sky = Sky(16384).add(5000, 0.1, 30)
    assert_lines(
        drift.signals(drift.save("a.fil", sky.file()), "--inject", 48, *on_device), sky.lines
    )
    shares = recovered(drift.last.stderr)
    assert shares.shape == (4, 4)
    assert (shares[:, 3] == 1).all()
    assert (shares[1:, :2] == 0).all()
    assert "of 48 planted tones" in drift.last.stderr
    raw = drift.save("a.0000.raw", b"".join(guppi_blocks(voltages(4, 4096 * 40), 4096, 4096 * BIN)))
    shares = recovered(drift(raw, "--length", 4096, "--inject", 32, *on_device).stdout)
    assert (shares[:, 1:] == 1).all()
    assert shares[:, 0].mean() < 0.6


def test_lists_agree_and_a_source_stays_text(drift):
    sky = Sky().add(3000, -0.38, 100)
    drift(
        drift.save("a.fil", sky.file(source_name=HOSTILE)),
        "--dat",
        "{name}.dat",
        "--signals",
        "a.jsonl",
    )
    assert "\t" not in drift.last.stdout
    listed = json.loads((drift.folder / "a.jsonl").read_text())
    *head, hit = (drift.folder / "a.dat").read_text("ascii").splitlines()
    assert len(head) == 9
    assert all(line.startswith("#") for line in head)
    assert head[4].endswith("RA: 17h10m03.980s\tDEC: -0d10m58.800s")
    fields = hit.split("\t")
    assert len(fields) == 13
    assert int(fields[5]) == listed["channel"] == 3000
    assert float(fields[3]) * 1e6 == pytest.approx(listed["frequency_hz"], abs=1)
    drift("a.fil", "--dat", "a.dat", "--signals", "a.jsonl")


BRIGHTEST = """() => {
    const chart = Chart.getChart(document.querySelector('canvas'));
    const {left, width} = chart.chartArea;
    return [0.05, 0.9, 1.5, 4.5].map((y) => {
        const top = chart.scales.y.getPixelForValue(y + 0.02);
        const {data} = chart.ctx.getImageData(left, top, width, 1);
        const reds = data.filter((_, i) => i % 4 === 0)
            .map((red, i) => Math.min(red, data[4 * i + 1]));
        const most = Math.max(...reds.slice(30));
        return [chart.scales.x.getValueForPixel(left + reds.indexOf(most, 30)), most];
    });
}"""


@pytest.mark.parametrize("width", [1200, 380])
def test_the_page_shows_the_scans_one_above_the_other(drift, open_page, width):
    names = save_cadence(
        drift, lambda sky, _, on: on and sky.add(3000, 0.3, 900), source_name=HOSTILE
    )
    drift(*names, "--cadence", "ABACAD", "--html", "a.html")
    page = open_page("a.html", width)
    assert "Event 1: 8419.9916" in page.inner_text("body")
    assert "<img src=x" in page.inner_text("body")
    assert page.inner_text("h1") == "0.fil, the first of 6 scans"
    if width > 1000:
        _, late, away, last = page.evaluate(BRIGHTEST)
        assert abs(late[0] - 0.3 * 280) < 12
        assert abs(last[0] - 0.3 * (1280 + 158)) < 12
        assert min(late[1], last[1]) > 200 > 0 < away[1]
    drift(names[0], "--html", "a.html")
    assert "Signal 1: 8419.9916" in open_page("a.html", width).inner_text("body")


def test_the_waterfall_of_a_steady_signal_has_no_empty_column(drift):
    sky = Sky().add(1000, 0, 800).add(3000, 0, 800).add(6001, 0, 800)
    drift(drift.save("a.fil", sky.file()), "--html", "a.html")
    page = (drift.folder / "a.html").read_text()
    waterfalls = re.findall(r'"cells":"([^"]+)"', page)
    assert [" " in cells for cells in waterfalls] == [False] * 3


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["0.fil", "far.fil", "--cadence", "AB"], "must share frequencies"),
        (["0.fil", "1.fil", "--cadence", "ABA"], "3 letters, for 2 scans"),
        (["0.fil", "1.fil", "--cadence", "AA"], "other letters"),
        (["0.fil", "1.fil", "--cadence", "A1"], "a letter for each scan"),
        (["0.fil", "--events", "e.csv"], "needs --cadence"),
        (["0.fil", "1.fil", "--dat", "a.dat"], "needs {name}"),
        (["0.fil", "--signals", "1.fil"], "is not replaced"),
        (["0.fil", "--max-drift", "-4"], "both ways"),
        (["0.fil", "--min-drift", "5"], "up to --max-drift"),
        (["0.fil", "--snr", "0"], "4 or more"),
        (["0.fil", "--coarse-width", "1000"], "does not divide"),
        (["0.fil", "--rate", "1M"], "holds spectra"),
        (["row.fil"], "one row"),
        (["a.cs8"], "give --rate"),
        (["a.cs8", "--rate", "1k", "--length", "4096"], "too short"),
    ],
)
def test_refusals_name_their_cause(drift, arguments, cause):
    rows = Sky(256).powers
    for name, keys in {
        "0.fil": {},
        "1.fil": {"tstart": 60001.0},
        "far.fil": {"fch1": 1420.0},
    }.items():
        drift.save(name, filterbank(rows, **keys))
    drift.save("row.fil", filterbank(rows[:1]))
    drift.save("a.cs8", bytes(10000))
    assert cause in drift.refusal(*arguments)


def test_ctrl_c_keeps_the_signals_found_so_far(drift):
    first = drift.save("a.fil", Sky(2048).add(500, 0.1, 50).file())
    endless = drift.save("b.fil", filterbank(np.zeros((0, 2**26)), tstart=60001.0))
    os.truncate(drift.folder / endless, 2**36)
    options = ["--device", "cpu", "--cadence", "AB", "--events", "e.csv", "--signals", "s.csv"]
    with drift.program.start("drift", first, endless, *options) as process:
        while (
            int(re.search(r"rchar: (\d+)", Path(f"/proc/{process.pid}/io").read_text())[1]) < 2**23
        ):
            time.sleep(0.02)
        process.send_signal(signal.SIGINT)
        assert "events need every scan" in process.communicate(timeout=200)[1]
    assert process.returncode == 130
    assert not (drift.folder / "e.csv").exists()
    with (drift.folder / "s.csv").open() as file:
        assert [row["channel"] for row in csv.DictReader(file)] == ["500"]
