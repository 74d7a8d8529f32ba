"""What `gpudyno drift` finds, and what it leaves alone."""

import numpy as np
import pytest
from observatory import (
    BIN,
    ROW,
    TOP,
    Sky,
    assert_lines,
    filterbank,
    guppi_blocks,
    is_line,
    voltages,
)


def found(drift, sky, *options, **keys):
    return drift.signals(drift.save("a.fil", sky.file(**keys)), *options)


@pytest.mark.parametrize("smeared", [True, False])
def test_every_drift_is_found_once_with_its_true_snr(drift, on_device, smeared):
    sky = Sky(16384)
    drifts = [-3.95, -2.2, -0.9, -0.31, -0.04, 0, 0.013, 0.16, 0.55, 1.4, 3.0, 3.99]
    for place, rate in enumerate(drifts):
        crossed = max(abs(rate) * ROW / BIN, 1) if smeared else 1
        sky.add(700 + 1300 * place, rate, 25 * crossed**0.5, smeared)
    signals = found(drift, sky, *on_device)
    assert_lines(signals, sky.lines)
    assert all(19 < one["snr"] < 29 and one["duration_s"] > 15.9 * ROW for one in signals), signals
    assert 22.5 < np.mean([one["snr"] for one in signals]) < 26


@pytest.mark.parametrize("rows", [2, 3, 7, 17, 70])
def test_any_number_of_rows_and_a_rising_band(drift, on_device, rows):
    sky = Sky(4096, rows).add(1000, 0.21, 60).add(3000, -0.33, 70)
    contents = filterbank(sky.powers[:, ::-1], fch1=(TOP - 4095 * BIN) / 1e6, foff=BIN / 1e6)
    signals = drift.signals(drift.save("a.fil", contents), "--max-drift", 0.5, *on_device)
    assert_lines(signals, sky.lines, drift=0.2 / rows + 0.005)


def test_strong_carriers_hide_no_neighbour_and_make_no_ghost(drift, on_device):
    sky = Sky().add(2000.4, 0, 1e5, skirts=True).add(2070, 0.05, 25).add(1900, -1.5, 25, False)
    sky.add(2300, 2.5, 150).add(5000, -2, 3e4).add(4900, -0.01, 20).add(5008, 0.3, 40, False)
    assert_lines(found(drift, sky, *on_device), sky.lines)


def test_a_comb_gives_one_line_for_each_tooth(drift, on_device):
    sky = Sky()
    for tooth in range(60):
        sky.add(3000 + 19 * tooth, 0, 30 + 40 * (tooth % 7))
    assert_lines(found(drift, sky.add(3500, 1.1, 40, False), *on_device), sky.lines)


def passbands(channels):
    x = np.arange(channels)
    within = abs(x % 2048 - 1023.5) / 1024
    return {
        "edges": 0.05 + 1 / (1 + np.exp((within - 0.9) * 80)),
        "steps": 1.0 + x // 1500 % 3,
        "ripple": 1 + 0.3 * np.sin(x / 120),
        "hump": 1 + 20 * np.exp(-(((x - 4000) / 90) ** 2)),
        "plateau": 1 + 3.0 * (abs(x - 4000) < 100),
        "blanked": 1.0 * (abs(x - 4000) > 300),
    }


@pytest.mark.parametrize("shape", passbands(1))
def test_no_passband_is_a_signal_or_hides_one(drift, on_device, shape):
    sky = Sky().add(1100, 0.1, 25).add(7000, -2.0, 100)
    sky.powers *= passbands(8192)[shape] * 1e12
    assert_lines(found(drift, sky, *on_device), sky.lines)


@pytest.mark.parametrize(("period", "height"), [(64, 0.1), (64, 0.2), (100, 0.1)])
def test_a_fine_ripple_is_no_signal(drift, period, height):
    sky = Sky(4096).add(2000, 1.0, 60, False)
    sky.powers *= 1 + height * np.sin(2 * np.pi * np.arange(4096) / period)
    assert_lines(found(drift, sky), sky.lines)


def test_channels_that_are_flagged_with_zeros_are_missing(drift, on_device):
    sky = Sky().add(1000, 0.1, 30).add(3000, -0.1, 30).add(5000, 0.12, 30)
    sky.powers[:, np.random.default_rng(0).random(8192) < 0.2] = 0
    sky.powers[:, [*range(7000, 7010), *range(7012, 7030)]] = 0
    assert_lines(found(drift, sky, *on_device), sky.lines)


def test_the_shape_of_narrow_coarse_channels_hides_nothing(drift, on_device):
    sky, places = Sky(4096, 64, 6144), [3, 280, 760, 1500, 2300]
    for place in places:
        sky.add(place, 0, 30)
    sky.powers *= 1 - 0.5 * (abs(np.arange(4096) % 256 - 127.5) / 128) ** 8
    signals = found(drift, sky, *on_device, foff=-2.9296875 / 256, tsamp=0.27)
    assert sorted(one["channel"] for one in signals) == places


def test_spikes_of_any_height_do_not_line_up(drift):
    sky, random = Sky(16384), np.random.default_rng(0)
    sky.powers += (random.random((16, 16384)) < 0.002) * random.pareto(1, (16, 16384)) * 5
    assert found(drift, sky) == []


def test_rough_bands_and_a_hail_of_bursts_are_no_signals(drift, on_device):
    sky, random = Sky(16384).add(1100, 0.1, 25), np.random.default_rng(1)
    for first, width in [(3000, 200), (5000, 1000)]:
        sky.powers[:, first : first + width] *= 1 + 5 * random.exponential(1, (16, width))
    sky.powers[random.integers(16, size=150), random.integers(9000, 16000, 150)] += 5
    assert_lines(found(drift, sky, *on_device), sky.lines)


@pytest.mark.parametrize(("terms", "rows"), [(1, 32), (2, 16), (102, 16)])
def test_a_stop_band_of_smooth_leakage_makes_no_signal_and_hides_none(
    drift, on_device, terms, rows
):
    sky = Sky(8192, rows, terms).add(2248, 0, 25)
    stop = (np.arange(8192) + 150) % 2048 < 300
    leakage = 0.1 * np.random.default_rng(5).exponential(1, (rows, 1))
    sky.powers[:, stop] = leakage + 1e-4 * sky.powers[:, stop]
    assert_lines(found(drift, sky, "--max-drift", 0.3, *on_device), sky.lines)


def test_a_receivers_steep_filter_makes_no_signals(drift, public_recordings):
    signals = drift.signals(public_recordings / "dcf77_kiwisdr_iq.wav")
    assert sorted(round(one["frequency_hz"]) for one in signals[:3]) == [-1937, -1292, -1251]
    assert all(abs(one["drift_hz_s"]) < 0.2 for one in signals), signals


def test_bad_rows_and_bursts_are_no_signals(drift, on_device):
    sky = Sky().add(1100, 0.1, 25)
    sky.powers[3] *= 30
    sky.powers[5] = 0
    sky.powers[7, 4000:] = np.nan
    sky.powers[9, 2000:2600] *= 5
    sky.powers[[2, 8, 11], [6000, 6100, 7000]] += 50
    sky.powers[12, 5000:5030] += 5
    assert_lines(found(drift, sky, *on_device), sky.lines)
    assert "too short to have a drift" in " ".join(drift.last.stderr.split())


def test_a_signal_that_comes_and_goes_has_its_time(drift):
    sky = Sky().add(1000, 0.4, 200, rows=slice(5, 11)).add(5000, -0.2, 80, rows=slice(0, 16, 3))
    signals = sorted(found(drift, sky), key=lambda one: one["channel"])
    assert_lines(signals, sky.lines, drift=0.03)
    assert [signals[0]["time_s"], signals[0]["duration_s"]] == pytest.approx([5 * ROW, 6 * ROW])


@pytest.mark.parametrize("snr", [60, 3000])
def test_a_signal_that_bends_is_one_line(drift, snr):
    (signal,) = found(drift, Sky().add(4000, -0.3, snr, skirts=True, bend=0.0015))
    assert -0.3 < signal["drift_hz_s"] < 0.6


def test_a_wide_signal_is_one_line_with_its_width(drift):
    sky = Sky()
    middles = 4000 + 0.2 * ROW / BIN * (np.arange(16)[:, None] + 0.5)
    sky.powers += 2 * np.exp(-(((np.arange(8192) - middles) / 8.6) ** 2))
    (signal,) = found(drift, sky)
    assert is_line(signal, (TOP - 4000 * BIN, -0.2))
    assert 30 < signal["width_hz"] < 50


def test_signals_that_enter_or_leave_the_band(drift, on_device):
    sky = Sky(2048).add(-60, -2, 60, False).add(1950, -1.5, 200).add(2, 0, 30)
    assert_lines(found(drift, sky, *on_device), sky.lines)


def test_limits_of_drift_leave_out_and_say_so(drift):
    sky = Sky().add(1000, 0, 500).add(3000, 0.3, 60).add(6000, 1.2, 3000)
    assert_lines(found(drift, sky, "--min-drift", 1e-4, "--max-drift", 1), sky.lines[1:2])
    said = " ".join(drift.last.stderr.split())
    assert "1 signal under --min-drift" in said
    assert "1 signal is faster than --max-drift" in said


@pytest.mark.parametrize(("terms", "rows"), [(102, 16), (1, 16), (1, 4), (2, 200)])
def test_noise_alone_gives_nothing(drift, on_device, terms, rows):
    sky = Sky(2**19 // rows, rows, terms)
    assert found(drift, sky, *on_device, tsamp=max(terms / 2, 1) / BIN) == []


def test_the_threshold_rises_where_noise_would_pass_it_and_can_be_set(drift):
    sky = Sky(2**17, 3, 1)
    assert found(drift, sky, tsamp=1 / BIN) == []
    assert "noise would pass 10" in " ".join(drift.last.stderr.split())
    assert len(found(drift, Sky().add(1000, 0.01, 8.5), "--snr", 6.5)) == 1


@pytest.mark.parametrize("bits", [1, 2, 8])
def test_few_bits_and_values_around_zero(drift, bits):
    sky = Sky(2048, 256).add(1000, 0.02, 30)
    scores = (sky.powers - 1) * 102**0.5
    levels = np.rint(scores * {1: 1, 2: 1, 8: 12}[bits] + (2**bits - 1) / 2).clip(0, 2**bits - 1)
    values = (levels.reshape(256, -1, 8 // bits) @ 2 ** np.arange(0, 8, bits)).astype("u1")
    for contents in (filterbank(values, nbits=bits, nchans=2048), filterbank(scores)):
        assert_lines(drift.signals(drift.save("a.fil", contents), "--max-drift", 0.3), sky.lines)


def test_dc_is_never_a_signal(drift, on_device):
    sky = Sky().add(3060, -0.2, 30).add(1500, 0, 30)
    sky.powers[:, 1024::2048] *= 50
    for options, origin in [(["--coarse-width", 2048], "--coarse-width"), ([], "steady spikes")]:
        assert_lines(found(drift, sky, *options, *on_device), sky.lines)
        assert origin in " ".join(drift.last.stderr.split())
    (alone,) = found(drift, Sky(2048).add(1024, 0, 100))
    assert alone["channel"] == 1024
    sky = Sky()
    sky.powers[:, 256::512] *= 50
    assert found(drift, sky, foff=-2.9296875 / 512) == []
    assert "512 wide, by its resolution" in " ".join(drift.last.stderr.split())


def test_a_signal_on_the_border_of_tiles_and_stretches_is_one_line(drift, on_device):
    sky = Sky(1100, 4200, terms=4)
    for channel in (275, 279, 550, 825):
        sky.add(channel, 1e-3, 40, False)
    sky.add(532, -3e-4, 40, False)  # It crosses another where a stretch ends.
    signals = found(drift, sky, "--max-drift", 0.002, *on_device)
    assert_lines(signals, sky.lines, drift=1e-4)
    assert all(one["duration_s"] > 4100 * ROW and 25 < one["snr"] < 44 for one in signals)
    sky = Sky(2**15, 256, terms=4)
    for channel in range(10800, 11100, 41):
        sky.add(channel, 2e-3, 40, False)
    assert_lines(found(drift, sky, "--max-drift", 0.01, *on_device), sky.lines, drift=1e-3)


def chirp(times, rate, hertz, rate_of_drift, snr, length, terms):
    """For noise of power 1, with that SNR if all its power were summed."""
    t = np.arange(times) / rate
    amplitude = (snr / (terms * times / length) ** 0.5 / length) ** 0.5
    return amplitude * np.exp(2j * np.pi * (hertz * t + rate_of_drift * t * t / 2))


@pytest.mark.parametrize("sideband", [1, -1])
def test_raw_loses_nothing_at_any_drift(drift, on_device, sideband):
    """Bins of 1 Hz, so that 4 Hz/s crosses four in each transform."""
    samples, lines = voltages(3, 2048 * 100) + 9, []
    for channel, hertz, rate in [
        (0, 500, -3.9),
        (0, -700, 0.4),
        (1, -300, 1.0),
        (2, -600, 2.7),
        (2, 400, 0),
    ]:
        tone = chirp(samples.shape[1], 2048, hertz, rate, 30, 2048, 2)
        samples[channel] += 128 / 6 * 2**0.5 * tone[:, None]
        lines.append((1420e6 + sideband * (2048 * (channel - 1) + hertz), sideband * rate))
    blocks = guppi_blocks(samples, 4096, sideband * 2048)
    del blocks[20]
    signals = drift.signals(
        drift.save("a.0000.raw", b"".join(blocks)), "--length", 2048, *on_device
    )
    assert_lines(signals, lines, hertz=1)
    assert all(19 < one["snr"] < 33 for one in signals), signals


def test_a_strong_tone_is_one_line_at_every_rate_of_dechirping(drift, on_device):
    samples = np.random.default_rng(1).normal(0, 0.5**0.5, (1024 * 64, 2)).view(complex)[:, 0]
    samples += chirp(len(samples), 1024, 100, 2.9, 1e4, 1024, 1) + chirp(
        len(samples), 1024, -300, 0, 1e4, 1024, 1
    )
    options = ["--rate", 1024, "--center", "100M", "--length", 1024, *on_device]
    signals = drift.signals(drift.save("a.cf32", samples.astype("c8")), *options)
    assert_lines(signals, [(100e6 + 100, 2.9), (100e6 - 300, 0)], hertz=1)


def test_real_samples_and_the_usual_length(drift, on_device):
    samples = np.random.default_rng(1).normal(0, 1, 8000 * 30)
    samples += 2 * chirp(len(samples), 8000, 1000, -1.5, 30, 2048, 1).real
    signals = drift.signals(drift.save("a.f32", samples.astype("f4")), "--rate", 8000, *on_device)
    assert_lines(signals, [(1000, -1.5)])
    assert "length 2048" in " ".join(drift.last.stderr.split())
