"""One line for each signal, drifting or pulsing, and times that count lost samples."""

import json

import numpy as np
import pytest
from receiver import gaussian, search, tone
from recordings import sigmf_metadata


def between(count, length, first, end):
    rows = np.arange(count) / length
    return (rows >= first) & (rows < end)


@pytest.mark.parametrize("seed", range(8))
def test_one_line_for_each_drifting_signal(spectrum, on_device, seed):
    random = np.random.default_rng(seed)
    count = 48 * 1024
    starts = np.array([-330, -110, 130, 350]) + random.uniform(-9, 9, 4)
    drifts = random.uniform(-1.7, 1.7, 4) * [1, 0, 1, 1]
    snrs = np.exp(random.uniform(np.log(120), np.log(1e5 if seed % 2 else 3e3), 4))
    samples = gaussian(count, seed, "roll-off")
    for start, drift, snr in zip(starts, drifts, snrs, strict=True):
        samples += tone(count, 1024, start, snr, drift)
    options = ["--window", ["none", "hann"][seed % 2], "--chirp-range", [3, 15][seed // 4]]
    signals = search(spectrum, samples, *options, *on_device, kind="signals")
    signals.sort(key=lambda signal: signal["frequency_hz"])
    assert [signal["frequency_hz"] for signal in signals] == pytest.approx(starts, abs=1)
    assert [signal["drift_hz_s"] for signal in signals] == pytest.approx(drifts, abs=0.04)
    assert {(signal["time_s"], signal["duration_s"]) for signal in signals} == {(0, 48)}


@pytest.mark.parametrize("chirps", [(), ("--chirp-range", 3)])
def test_signals_that_cross_curve_fade_or_come_late(spectrum, on_device, chirps):
    count = 200 * 1024
    rows = np.arange(count) / 1024
    passing = 0.4 * np.exp(2j * np.pi * np.cumsum(-300 - 60 * np.tanh((rows - 100) / 40)) / 1024)
    crossing = tone(count, 1024, 100, 200, 0.5) + tone(count, 1024, 200, 300, -0.5)
    fading = tone(count, 1024, 400, 17)
    late = tone(count, 1024, -100, 100) * between(count, 1024, 150, 180)
    samples = gaussian(count, 1) + passing + crossing + fading + late
    signals = search(spectrum, samples, *chirps, *on_device, kind="signals")
    signals.sort(key=lambda signal: signal["frequency_hz"])
    assert [round(signal["frequency_hz"], -2) for signal in signals] == [-200, -100, 100, 200, 400]
    assert (signals[1]["time_s"], signals[1]["duration_s"]) == (150, 30)
    assert signals[1]["snr"] == pytest.approx(100, rel=0.2)
    assert "5 signals; noise alone would give" in spectrum.last.stderr


@pytest.mark.parametrize("detector", ["local", "seti"])
def test_a_late_signal_has_the_frequency_of_its_time(spectrum, on_device, detector):
    count = 100 * 1024
    samples = gaussian(count, 2) + tone(count, 1024, -300, 200, 5) * between(count, 1024, 70, 90)
    options = ["--chirp-range", 6, "--detector", detector, *on_device]
    (signal,) = search(spectrum, samples, *options, kind="signals")
    assert (signal["time_s"], signal["frequency_hz"]) == pytest.approx((70, 50), abs=1)
    assert signal["drift_hz_s"] == pytest.approx(5, abs=0.1)


def test_real_samples_give_a_late_signal_its_own_rate(spectrum, on_device):
    count = 100 * 1024
    planted = 2 * tone(count, 1024, -300, 200, 5) * between(count, 1024, 80, 90)
    hits = search(spectrum, (gaussian(count, 3) + planted).real, "--chirp", 5, *on_device)
    assert [hit["frequency_hz"] for hit in hits] == pytest.approx(np.arange(102.5, 150, 5), abs=1)


def test_the_default_step_suits_a_whole_row(spectrum, on_device):
    random = np.random.default_rng(4)
    count = 40 * 512
    for seed in range(5):
        drift = random.uniform(-0.9, 0.9)
        samples = gaussian(count, seed) + tone(count, 512, 100, 4, drift)
        options = ["--length", 512, "--integrate", 40, "--chirp-range", 1, *on_device]
        (signal,) = search(spectrum, samples, *options, kind="signals")
        assert signal["drift_hz_s"] == pytest.approx(drift, abs=0.06)


def pulses(spectrum, samples, *options):
    return search(spectrum, samples, "--length", 128, *options, kind="pulses")


def train(count, period, width=1):
    return np.arange(count) // 128 % period < width


@pytest.mark.parametrize(
    ("period", "width", "snr"), [(4, 1, 3), (16, 1, 6), (37, 3, 12), (150, 1, 60), (24, 1, 1e4)]
)
def test_a_train_is_found_beside_clicks_and_steps_of_gain(spectrum, on_device, period, width, snr):
    count = 512 * 128
    samples = gaussian(count, period) + tone(count, 128, 20, snr) * train(count, period, width)
    samples[200 * 128 + 50 : 201 * 128 + 50] += 30 * gaussian(128, 1)
    samples[333 * 128 :] *= 1.5
    (pulse,) = pulses(spectrum, samples, *on_device)
    assert pulse["bin"] == 20
    assert pulse["period_rows"] == pytest.approx(period, rel=0.01)


def test_a_drifting_train_is_found_with_the_default_step(spectrum, on_device):
    count = 256 * 128
    samples = gaussian(count, 5) + tone(count, 128, 20, 12, 0.031) * train(count, 16)
    best = max(
        pulses(spectrum, samples, "--chirp-range", 0.05, *on_device), key=lambda p: p["score"]
    )
    assert (best["period_rows"], best["bin"]) == (pytest.approx(16, abs=0.1), 24)
    assert best["chirp"] == pytest.approx(0.031, abs=0.006)
    assert "warning" not in spectrum.last.stderr


def test_a_broadband_train_is_found(spectrum, on_device):
    count = 512 * 128
    found = pulses(spectrum, gaussian(count, 6) * (1 + 2 * train(count, 20)), *on_device)
    assert sum(abs(pulse["period_rows"] - 20) < 0.1 for pulse in found) > 100


@pytest.mark.parametrize("seed", range(3))
def test_what_does_not_repeat_is_no_pulse(spectrum, on_device, seed):
    random = np.random.default_rng(seed)
    count = 512 * 128
    rows = np.arange(count) // 128
    noise = gaussian(count, seed)
    cases = {
        "a burst": noise * np.where(abs(rows - random.integers(20, 490)) < 4, 8, 1),
        "two clicks": noise * np.where(np.isin(rows, random.integers(0, 512, 2)), 10, 1),
        "many clicks": noise * np.where(np.isin(rows, random.integers(0, 512, 15)), 10, 1),
        "a step": noise * np.where(rows > random.integers(100, 480), 5, 1),
        "a dropout": noise * (abs(rows - random.integers(0, 512)) > 180),
        "a drifter": noise + tone(count, 128, -30, 10 ** (2 + seed), random.uniform(0.02, 0.2)),
        "two carriers": noise + tone(count, 128, 10.3, 1e4) + tone(count, 128, 30.43, 1e4),
    }
    found = {name: len(pulses(spectrum, one, *on_device)) for name, one in cases.items()}
    carrier = noise + tone(count, 128, 16, 10 ** (2 + seed))
    found["a carrier"] = len(pulses(spectrum, carrier, "--chirp-range", 0.04, *on_device))
    assert sum(found.values()) <= 1, found


def test_lost_samples_count_in_times(spectrum):
    kept = ~between(60 * 1024, 1024, 20, 50)
    samples = (gaussian(60 * 1024, 7) + tone(60 * 1024, 1024, 100, 400, 0.5))[kept]
    spectrum.save("a.sigmf-data", samples.astype("c8"))
    captures = [
        {"sample_start": 0, "global_index": 2**60 + 1},
        {"sample_start": 20 * 1024, "global_index": 2**60 + 1 + 50 * 1024},
    ]
    name = spectrum.save("a.sigmf-meta", sigmf_metadata("cf32_le", captures, sample_rate=1024))
    assert [hit["time_s"] for hit in spectrum.spikes(name)] == [*range(20), *range(50, 60)]
    part = spectrum.spikes(name, "--start", 18, "--duration", 35)
    assert [hit["time_s"] for hit in part] == [18, 19, 50, 51, 52]
    for _ in range(2):
        spectrum(name, "--signals", "signals.jsonl")
    signal = json.loads((spectrum.folder / "signals.jsonl").read_text())
    assert (signal["duration_s"], signal["drift_hz_s"]) == (60, pytest.approx(0.5, abs=0.02))
    spectrum.save("other.csv", b"a,b\n")
    assert "is not a list of hits" in spectrum.refusal(name, "--signals", "other.csv")


@pytest.mark.parametrize("lengths", ["65,536", "1,024", "16,384", "1,048,576", "262,144", "2,500"])
def test_a_list_that_could_be_one_number_is_refused(spectrum, lengths):
    name = spectrum.save("a.cf32", gaussian(4096, 8))
    assert f"write --length {lengths.replace(',', '')}" in spectrum.refusal(
        name, "--length", lengths
    )
