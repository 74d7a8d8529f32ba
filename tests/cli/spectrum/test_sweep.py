"""Whitening, chirps and pulses, under the `seti` detector."""

import csv
import json
import re
import signal
import subprocess

import numpy as np
import pytest
from recordings import assert_close, noise, powers

SETI = "seti_reference_work_unit.sah"
PLOTS = """() => Object.fromEntries(Object.values(Chart.instances).map((chart) => [
    chart.canvas.ariaLabel, chart.data.datasets.flatMap((one) => one.data)]))"""


@pytest.fixture(autouse=True)
def seti(spectrum):
    spectrum.always = ("--detector", "seti")


def pulses(spectrum, name, *arguments, **options):
    lines = spectrum(name, *arguments, "--pulses", "-", **options).stdout.splitlines()
    return [{key: float(text) for key, text in row.items()} for row in csv.DictReader(lines)]


def drifting(count, rate, hertz, chirp):
    seconds = np.arange(count) / rate
    return np.exp(2j * np.pi * seconds * (hertz + chirp * seconds / 2))


def beacon(rows=240, length=256, rate=8192):
    """One row in 20 of a tone that starts at 1024 Hz and drifts by 512 Hz/s."""
    on = np.arange(rows * length) // length % 20 == 3
    return (noise(rows * length, "c16") + on * drifting(rows * length, rate, 1024, 512)).astype(
        "c8"
    )


def reference_spikes(folder):
    """Length, chirp and power of each spike that SETI@home reports."""
    text = (folder / "seti_reference_result_unit.sah").read_text()
    text = re.sub(r"(?s)<best_spike>.*?</best_spike>", "", text)
    tags = ["fft_len", "chirp_rate", "peak_power"]
    return sorted(
        tuple(float(re.search(f"<{tag}>(.*?)<", spike)[1]) for tag in tags)
        for spike in re.findall(r"(?s)<spike>.*?</spike>", text)
    )


def test_setis_spikes_at_their_rates(spectrum, on_device, public_recordings):
    expected = reference_spikes(public_recordings)
    assert len(expected) == 13
    for length, chirp, power in expected:
        options = ["--whiten", "--length", int(length), "--chirp", chirp, *on_device]
        [hit] = spectrum.spikes(public_recordings / SETI, *options)
        assert hit["power"] == pytest.approx(power, rel=1e-4)
        if power > 23.7:
            assert (hit["row"], hit["bin"]) == (0, 38861)
            assert hit["frequency_hz"] == pytest.approx(1418918910.99, abs=0.01)


def test_setis_whole_sweep(spectrum, on_device, public_recordings):
    if "cpu" in on_device:
        pytest.skip("takes minutes on a few cores")
    lengths = ",".join(str(2**power) for power in range(5, 18))
    options = ["--whiten", "--chirp-range", 20, "--length", lengths, *on_device]
    hits = spectrum.spikes(public_recordings / SETI, *options)
    found = sorted((hit["length"], hit["chirp"], hit["power"]) for hit in hits)
    np.testing.assert_allclose(found, reference_spikes(public_recordings), rtol=1e-4)
    assert "21639 rates at length 131072" in spectrum.last.stderr
    assert len(spectrum.spikes(public_recordings / SETI, *options, "--merge")) == 7


def test_setis_pulse_and_whitened_spike(spectrum, on_device, public_recordings):
    unit = [public_recordings / SETI, "--whiten", *on_device]
    [pulse] = pulses(
        spectrum, *unit, "--length", 512, "--chirp", -30.714999066808, "--segment", 264
    )
    assert (pulse["bin"], pulse["row"], pulse["period_rows"]) == (304, 1716, 45)
    assert (pulse["period_s"], pulse["power"]) == pytest.approx((2.359297, 6.2925), rel=1e-5)
    assert pulse["score"] == pytest.approx(1.050, abs=5e-4)
    [spike] = spectrum.spikes(*unit, "--length", 131072, "--threshold", 16)
    assert (spike["row"], spike["bin"], spike["power"]) == pytest.approx((1, 96079, 16.040024))


def test_dcf77_beats_once_a_second(spectrum, on_device, public_recordings):
    name = public_recordings / "dcf77_kiwisdr_iq.wav"
    hits = pulses(spectrum, name, "--length", 256, *on_device)
    periods = {hit["bin"]: hit["period_rows"] for hit in hits}
    assert len(hits) == len(periods) == 233
    assert [periods[one] for one in (1, 2, 254, 255)] == [46.875] * 4


def test_a_swept_carrier_does_not_swallow_the_beat(spectrum, on_device, public_recordings):
    options = ["--length", 256, "--chirp-range", "0.8k", "--merge", *on_device]
    hits = pulses(spectrum, public_recordings / "dcf77_kiwisdr_iq.wav", *options)
    beating = {hit["bin"] for hit in hits if (hit["chirp"], hit["period_rows"]) == (0, 46.875)}
    assert beating >= {1, 2, 254, 255}


def test_a_nan_is_said_to_cost_its_segment(spectrum):
    samples = beacon()
    samples[5000] = np.nan
    name = spectrum.save("a.cf32", samples)
    assert "so no pulse can be found" in spectrum(name, "--pulses", "a.csv").stderr
    assert "segments that hold such a row" in spectrum(name, "--segment", 32).stderr


def test_the_default_segment_of_a_pipe_is_one_that_fits(spectrum):
    name = spectrum.save("a.cf32", noise(256 * 70 * 32, "c8"))
    options = ["--format", "cf32", "--rate", 48000, "--length", 256, "--integrate", 70]
    options += ["--chirp-range", 40, "--chirp-step", 1, "--pulse-threshold", 8]
    assert pulses(spectrum, name, *options, piped=True) == pulses(spectrum, name, *options) != []


def test_a_long_recording_keeps_its_phase_and_segments(spectrum, on_device):
    count, rate, chirp = 7_000_000, 1e6, 3210.987
    on = np.arange(count) // 1024 % 16 == 0
    samples = noise(count, "c16") + 0.3 * on * drifting(count, rate, rate / 4, chirp)
    name = spectrum.save("a.cf32", samples.astype("c8"))
    options = ["--rate", rate, "--chirp", chirp, "--segment", 100, "--format", "cf32", *on_device]
    hits = pulses(spectrum, name, *options, "--spectra", "out.npy")
    exact = powers(samples.astype("c8") * drifting(count, rate, 0, -chirp), 1024)
    assert_close(np.load(spectrum.folder / "out.npy"), exact)
    assert [hit["row"] for hit in hits if hit["bin"] == 256] == [
        *range(0, len(exact) - 100, 50),
        len(exact) - 100,
    ]
    assert pulses(spectrum, name, *options, piped=True) == hits

    integrated = [*options, "--whiten", "--length", 64, "--integrate", 16]
    hits = pulses(spectrum, name, *integrated)
    assert sum(hit["bin"] == 16 for hit in hits) == 136
    assert pulses(spectrum, name, *integrated, piped=True) == hits


def test_a_flood_is_written_whole_and_in_order(spectrum, on_device):
    name = spectrum.save("a.cf32", noise(32 * 64, "c8"))
    options = ["--rate", 1, "--length", "32,16", "--chirp-range", 1, "--threshold", 0, *on_device]
    spectrum(name, *options, "--spikes", "a.csv")
    found = np.loadtxt(spectrum.folder / "a.csv", delimiter=",", skiprows=1, usecols=(0, 2, 1))
    assert len(found) == 128 * 1537 + 64 * 6151
    assert (np.lexsort(found.T[::-1]) == np.arange(len(found))).all()


def test_the_summary_lists_a_spike_at_its_best_rate_only(spectrum):
    name = spectrum.save("a.cf32", beacon())
    options = ["--rate", 8192, "--length", 256, "--chirp-range", 4, "--chirp-step", 1]
    table = spectrum(name, *options).stdout.partition("Strongest spikes")[2].splitlines()[2:12]
    assert len({tuple(line.split()[3:5]) for line in table}) == 10


def test_rates_are_announced_and_hits_merged(spectrum):
    name = spectrum.save("a.cf32", beacon())
    options = ["--rate", 8192, "--length", "64,256,4096", "--chirp-range", 600, "--merge"]
    done = spectrum(name, *options, "--segment", 240, "--pulses", "a.jsonl")
    assert "trying 901 rates at length 4096, 3 at 256" in done.stderr
    assert "at length 64 only the rate 0 is tried" in done.stderr
    assert "the segment is 240 rows, and at length 4096 the recording has 15" in done.stderr

    options = [
        "--rate",
        8192,
        "--length",
        256,
        "--chirp-range",
        600,
        "--chirp-step",
        "4000 mHz/s",
        "--merge",
    ]
    spectrum(name, *options, "--pulses", "a.jsonl")
    [pulse] = map(json.loads, (spectrum.folder / "a.jsonl").read_text().splitlines())
    assert (pulse["chirp"], pulse["frequency_hz"], pulse["period_s"]) == (512, 1024, 0.625)
    assert pulse["merged"] > 1


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--chirp", 1], "--chirp needs the sample rate"),
        (["--chirp-range", 1], "--chirp-range needs the sample rate"),
        (["--rate", 1, "--chirp", 1, "--chirp-range", 1], "excludes"),
        (["--rate", 1, "--chirp-range", -1], "0 or more"),
        (["--rate", 1, "--chirp-range", 1e9], "the limit is"),
        (["--rate", 1, "--chirp-range", 1, "--spectra", "a.npy"], "one rate"),
        (["--rate", 1, "--chirp", "1 Hz"], "a drift in Hz/s"),
        (["--chirp-step", 1], "needs --chirp-range"),
        (["--segment", 31], "from 32 to 8192"),
        (["--segment", 8193], "from 32 to 8192"),
        (["--segment", 61], "the segment is 61 rows, and at length 1024 the recording has 60"),
        (["--length", 2048], "at least 32 rows, and at length 2048 the recording has 30"),
        (["--length", 65536, "--whiten"], "too short"),
        (["--pulse-threshold", 0], "from 1 to 500"),
        (["--spikes", "a.csv"], "overwrite"),
    ],
)
@pytest.mark.parametrize("piped", [False, True])
def test_refusals_name_the_limit(spectrum, options, cause, piped):
    name = spectrum.save("a.cf32", beacon())
    options = [*options, "--format", "cf32", "--pulses", "a.csv"]
    assert cause in spectrum.refusal(name, *options, piped=piped)


def test_an_interrupted_sweep_leaves_no_file(spectrum, gpudyno):
    options = ["--device", "cpu", "--rate", 1, "--chirp-range", 10, "--spikes", "a.csv"]
    name = spectrum.save("a.cf32", beacon())
    with gpudyno.start("spectrum", name, *options, stdout=subprocess.DEVNULL) as process:
        assert "trying" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=30) == 130
    assert [path.name for path in spectrum.folder.iterdir()] == [name]


def test_the_page_shows_drifts_and_profiles(spectrum, open_page):
    options = ["--rate", 8192, "--length", 256, "--chirp-range", 600, "--chirp-step", 64]
    spectrum(spectrum.save("a.cf32", beacon()), *options, "--segment", 240, "--html", "a.html")
    plots = open_page("a.html").evaluate(PLOTS)
    assert (1024, 512) in [(dot["x"], dot["y"]) for dot in plots["Hits by frequency and drift"]]
    [profile] = [dots for title, dots in plots.items() if "bin 32, every 0.625 s" in title]
    assert len(profile) == 20
    assert max(profile, key=lambda dot: dot["y"])["x"] == 3 / 32
