"""Under the default detector, planted tones are found where they are, and nothing else is."""

import numpy as np
import pytest
from receiver import PASSBANDS, gaussian, search, tally, tone
from scipy import special

SHAPES = [
    ("--length", 64),
    ("--length", 1024),
    ("--length", 1024, "--window", "hann", "--overlap", "50%", "--integrate", 16),
    ("--length", 1000, "--integrate", 250),
    ("--length", 16384, "--window", "blackmanharris"),
    ("--length", 1 << 19),
]


@pytest.mark.parametrize("passband", PASSBANDS)
def test_no_passband_makes_spikes(spectrum, on_device, passband):
    samples = gaussian(1 << 19, 1, passband)
    found = [search(spectrum, samples, *options, *on_device) for options in SHAPES]
    found.append(search(spectrum, samples.real, *on_device))
    assert sum(map(len, found)) <= 1, [[(h["row"], h["bin"]) for h in one[:5]] for one in found]


@pytest.mark.parametrize("passband", PASSBANDS)
def test_power_is_over_the_local_noise(spectrum, on_device, passband):
    count = 200 * 1024
    places = [-440, -300, -130, 20, 100, 390]
    gains = PASSBANDS[passband](np.array(places) / 1024)
    tones = sum(g * tone(count, 1024, at, 150) for at, g in zip(places, gains, strict=True))
    hits = search(spectrum, gaussian(count, 2, passband) + tones, "--window", "hann", *on_device)
    rows, others = tally(hits, places)
    assert min(rows) >= 196
    assert others == []
    for place in places:
        power = np.mean([hit["power"] for hit in hits if hit["frequency_hz"] == place])
        assert power == pytest.approx(100, rel=0.35), place


@pytest.mark.parametrize("seed", range(6))
def test_every_tone_of_a_crowded_row_is_found_and_no_leakage(spectrum, on_device, seed):
    random = np.random.default_rng(seed)
    window, strongest = [("none", 1e3), ("hann", 1e6), ("blackmanharris", 1e8)][seed % 3]
    count = 100 * 1024
    places = np.arange(-500, 500, 25) + 12 + random.uniform(-4, 4, 40)
    snrs = np.exp(random.uniform(np.log(300), np.log(strongest), 40))
    tones = sum(tone(count, 1024, at, snr) for at, snr in zip(places, snrs, strict=True))
    samples = gaussian(count, seed) + tones
    rows, others = tally(search(spectrum, samples, "--window", window, *on_device), list(places))
    assert min(rows) >= 95
    assert others == []
    signals = search(spectrum, samples, "--window", window, *on_device, kind="signals")
    assert tally(signals, list(places)) == ([1] * 40, [])


@pytest.mark.parametrize("window", ["none", "hann", "hamming", "flattop", "bartlett", "tukey"])
@pytest.mark.parametrize("snr", [1e4, 1e7, 1e11])
def test_a_strong_carrier_is_one_spike_even_as_it_starts_and_stops(
    spectrum, on_device, window, snr
):
    count = 100 * 1024
    on = (np.arange(count) >= 20.5 * 1024) & (np.arange(count) < 80.3 * 1024)
    samples = gaussian(count, 3) + tone(count, 1024, 200.37, snr) * on
    rows, others = tally(search(spectrum, samples, "--window", window, *on_device), [200.37], 3)
    assert 59 <= rows[0] <= 61
    assert others == []


def test_the_power_of_a_carrier_between_bins_is_not_over_its_own_leakage(spectrum, on_device):
    samples = gaussian(64 * 1024, 4) + tone(64 * 1024, 1024, 100.5, 2500)
    powers = [hit["power"] for hit in search(spectrum, samples, *on_device)]
    assert len(powers) == 64
    assert np.mean(powers) == pytest.approx(2500 * (2 / np.pi) ** 2, rel=0.4)


@pytest.mark.parametrize("seed", range(4))
def test_steps_of_gain_change_nothing(spectrum, on_device, seed):
    random = np.random.default_rng(seed)
    count = 400 * 1024
    gains = 10 ** random.uniform(-1.5, 1.5, 9)
    gain = gains[np.searchsorted(np.sort(random.integers(0, count, 8)), np.arange(count))]
    samples = gaussian(count, seed, ["roll-off", "tilt"][seed % 2]) + tone(count, 1024, -20, 80)
    options = ["--window", ["none", "hann"][seed // 2], *on_device]
    rows, others = tally(search(spectrum, samples * gain, *options), [-20], 2)
    assert rows[0] >= 388
    assert len(others) <= 1


@pytest.mark.parametrize(
    ("length", "integrate", "gain"), [(1024, 8, 10), (1024, 64, 0), (1024, 64, 3), (128, 1024, 30)]
)
def test_steps_and_bursts_within_integrated_rows_make_no_spikes(
    spectrum, on_device, length, integrate, gain
):
    random = np.random.default_rng(integrate + gain)
    count = 1 << 21
    samples = gaussian(count, 18, "roll-off") + tone(count, length, length / 8, 200)
    steps = np.sort(random.integers(0, count, 12))
    samples *= np.where(np.searchsorted(steps, np.arange(count)) % 2, gain, 1)
    # The first lands in the first estimate's own row.
    for first in [100, *random.integers(0, count - 800, 10)]:
        samples[first : first + 800] += gaussian(800, first, "roll-off") * random.uniform(2, 15)
    hits = search(spectrum, samples, "--length", length, "--integrate", integrate, *on_device)
    rows, others = tally(hits, [length / 8], 3)
    assert rows[0] >= count / length / integrate / (1.25 if gain else 4)
    assert len(others) <= 1


def test_fine_ripple_makes_no_spikes(spectrum, on_device):
    count = 1 << 21
    ripple = 1 + 0.3 * np.cos(2 * np.pi * 32 * np.fft.fftfreq(count))
    samples = np.fft.ifft(np.fft.fft(gaussian(count, 19)) * ripple)
    assert search(spectrum, samples, "--integrate", 256, *on_device) == []


def test_tones_that_fill_half_of_their_band_are_found(spectrum, on_device):
    places = list(range(100, 340, 6))
    samples = gaussian(50 * 1024, 20) + sum(tone(50 * 1024, 1024, at, 200) for at in places)
    rows, others = tally(search(spectrum, samples, "--window", "hann", *on_device), places)
    assert min(rows) >= 45
    assert others == []


@pytest.mark.parametrize("window", ["none", "hann"])
@pytest.mark.parametrize("place", [1.4, -2.5])
def test_a_carrier_just_off_dc_is_no_red_noise(spectrum, on_device, window, place):
    samples = gaussian(50 * 1024, 21) + tone(50 * 1024, 1024, place, 1e4)
    assert tally(search(spectrum, samples, "--window", window, *on_device), [place]) == ([50], [])


@pytest.mark.parametrize("later", ["narrow", "brick wall", "tilt", "flat"])
def test_a_passband_that_changes_makes_no_flood(spectrum, on_device, later):
    samples = np.concatenate([gaussian(150 << 10, 5, "gentle"), gaussian(250 << 10, 6, later)])
    samples += tone(len(samples), 1024, 100, 300)
    rows, others = tally(search(spectrum, samples, "--window", "hann", *on_device), [100])
    assert rows[0] >= 390
    assert len(others) <= 2


@pytest.mark.parametrize("filler", [0, 3 - 2j, np.nan])
@pytest.mark.parametrize("options", [(), ("--whiten",), ("--window", "hann")])
def test_dropouts_are_masked(spectrum, on_device, filler, options):
    count = 300 * 1024
    samples = gaussian(count, 7, "roll-off") + tone(count, 1024, 77, 200)
    for first, end in [(0, 20_500), (110_000, 140_000), (200_300, 200_700)]:
        samples[first:end] = filler
    rows, others = tally(search(spectrum, samples, *options, *on_device), [77], 3)
    assert 247 <= rows[0] <= 252
    assert others == []


@pytest.mark.parametrize("window", ["none", "hann", "flattop", "bartlett", "tukey"])
@pytest.mark.parametrize("chirps", [(), ("--chirp-range", 12, "--chirp-step", 2)])
def test_dc_is_named_once_and_is_no_signal(spectrum, on_device, window, chirps):
    count = 100 * 1024
    samples = gaussian(count, 8) + tone(count, 1024, 300, 400) + 3
    signals = search(spectrum, samples, "--window", window, *chirps, *on_device, kind="signals")
    assert [round(signal["frequency_hz"]) for signal in signals] == [300]
    assert spectrum.last.stderr.count("DC stands") == 1


@pytest.mark.parametrize("window", ["none", "hann"])
def test_a_line_in_red_noise_on_a_large_mean(spectrum, on_device, window):
    """As a pulsar's in a detected time series."""
    count = 1 << 17
    for seed in range(4):
        walk = np.cumsum(gaussian(count, seed + 10).real) * 2 * np.pi * 60 / count
        series = 500 + gaussian(count, seed).real + walk + tone(count, count, 131, 600).real
        hits = search(spectrum, series, "--length", count, "--window", window, *on_device)
        assert [hit["bin"] for hit in hits] == [131]


@pytest.mark.parametrize("place", [1, -1, 2, 511, -512])
def test_tones_at_the_ends_of_the_band(spectrum, on_device, place):
    samples = gaussian(64 * 1024, 9) + tone(64 * 1024, 1024, place, 100) + 1
    assert tally(search(spectrum, samples, *on_device), [place], 0) == ([64], [])


def test_an_excluded_carrier_stays_out_at_every_rate(spectrum, on_device):
    samples = gaussian(64 * 1024, 10) + tone(64 * 1024, 1024, 200.4, 1e5)
    assert search(spectrum, samples, "--exclude", "199:202", "--chirp-range", 20, *on_device) == []


def test_a_cap_that_drops_spikes_says_so(spectrum, on_device):
    tones = sum(tone(10240, 1024, 100 * i, 200 * i) for i in range(1, 5))
    hits = search(spectrum, gaussian(10240, 11) + tones, "--spikes-per-row", 3, *on_device)
    assert len(hits) == 30
    assert 100 not in [hit["bin"] for hit in hits]
    assert "dropped 10 weaker spikes" in spectrum.last.stderr


@pytest.mark.parametrize("window", ["none", "hann", "bartlett"])
@pytest.mark.parametrize("options", [(), ("--chirp-range", 3), ("--length", 100, "--integrate", 8)])
def test_silence_a_constant_and_one_row_have_no_signal(spectrum, on_device, window, options):
    for samples in [np.zeros(65536, complex), np.full(65536, 0.3 - 7j), np.full(65536, 1e4)]:
        assert search(spectrum, samples, "--window", window, *options, *on_device) == []
    one_row = gaussian(1024, 12, "roll-off")
    assert search(spectrum, one_row, "--window", window, *options, *on_device) == []


@pytest.mark.parametrize("place", [128, 77, 300.3])
def test_a_tone_without_noise_is_one_spike(spectrum, on_device, place):
    hits = search(spectrum, tone(40 * 1024, 1024, place, 1000), *on_device)
    assert tally(hits, [place]) == ([40], [])


def test_rows_too_long_to_hold_are_searched(spectrum, on_device):
    count = 5 << 20
    samples = gaussian(count, 13, "tilt") + tone(count, 256, 64, 0.6)
    hits = search(spectrum, samples, "--length", 256, "--integrate", 10_000, *on_device)
    assert [(hit["row"], hit["bin"]) for hit in hits] == [(0, 64), (1, 64)]


@pytest.mark.parametrize(
    ("length", "integrate", "more"),
    [
        (1024, 1, ()),
        (32, 1, ()),
        (1024, 1, ("--window", "hann", "--overlap", "75%")),
        (256, 8, ("--overlap", "50%")),
        (1024, 16, ("--window", "blackman", "--overlap", "87.5%")),
        (65536, 4, ("--window", "hamming")),
    ],
)
def test_noise_passes_as_often_as_the_summary_says(spectrum, on_device, length, integrate, more):
    threshold = special.gammainccinv(integrate, 1e-4) / integrate
    options = ["--length", length, "--integrate", integrate, "--threshold", threshold, *more]
    hits = search(spectrum, gaussian(1 << 22, 14), *options, *on_device)
    stated = float(spectrum.last.stderr.split("give at most ")[1].split(".")[0])
    assert stated / 2 < len(hits) < stated * 2


def test_a_weak_tone_is_found_as_often_as_by_the_seti_detector(spectrum, on_device):
    """0.3 dB more must make up for the estimate of the noise."""
    count = 2000 * 1024
    noise, planted = gaussian(count, 15), tone(count, 1024, 300, 22)
    seti = search(spectrum, noise + planted, "--detector", "seti", *on_device)
    local = search(spectrum, noise + planted * 10 ** (0.3 / 20), *on_device)
    assert 900 < len(seti) <= len(local)


def test_a_pipe_gives_what_a_file_gives(spectrum, on_device):
    count = 700_000
    samples = gaussian(count, 16, "roll-off") + tone(count, 1024, 33.3, 60, 0.2)
    for kind in ["spikes", "signals", "pulses"]:
        options = ["--length", 256, "--threshold", 12, "--pulse-threshold", 9, *on_device]
        from_file = search(spectrum, samples, *options, "--segment", 100, kind=kind)
        assert len(from_file) > 2
        piped = search(spectrum, samples, *options, "--segment", 100, kind=kind, piped=True)
        assert piped == from_file


def test_clipping_is_named_once(spectrum):
    values = gaussian(1 << 20, 17).view("f4")
    for name, full, dtype in [("a.cs8", 127, "i1"), ("a.cs16", 32767, "i2"), ("a.cf32", 1, "f4")]:
        spectrum(spectrum.save(name, (np.clip(values * 0.7, -1, 1) * full).astype(dtype)))
        assert spectrum.last.stderr.count("clips") == 1
        spectrum(spectrum.save(name, (values * 0.2 * full).astype(dtype)))
        assert spectrum.last.stderr == ""


def test_real_recordings(spectrum, on_device, public_recordings):
    unit = public_recordings / "seti_reference_work_unit.sah"
    assert "detector seti" in spectrum(unit, *on_device).stdout
    options = ["--detector", "local", "--length", "64,1024,131072", *on_device]
    assert spectrum.spikes(unit, *options) == []
    beat = public_recordings / "dcf77_kiwisdr_iq.wav"
    lines = spectrum(beat, "--length", 256, "--pulses", "-", *on_device).stdout.splitlines()[1:]
    assert sum(abs(float(line.split(",")[-1]) - 1) < 0.001 for line in lines) >= 4
