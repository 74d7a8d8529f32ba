"""`gpudyno spectrum` on GUPPI RAW and on SIGPROC's filterbanks."""

import numpy as np
import pytest
from observatory import (
    BIN,
    ROW,
    TOP,
    Sky,
    band_spectra,
    filterbank,
    guppi_blocks,
    read_filterbank,
    voltages,
)


def assert_close(rows, expected):
    assert rows.shape == expected.shape
    np.testing.assert_allclose(rows, expected, rtol=1e-4, atol=1e-5 * expected.mean())


def save_raw(spectrum, blocks, name="a.0000.raw"):
    return spectrum.save(name, b"".join(blocks))


@pytest.mark.parametrize(
    ("bits", "polarisations", "antennas", "cards"),
    [
        (8, 2, 1, {}),
        (8, 1, 1, {"DIRECTIO": None, "PKTIDX": None, "NBITS": None}),
        (16, 2, 1, {"NPOL": "'2       '", "PKTIDX": 0}),
        (4, 2, 3, {}),
        (4, 1, 1, {"PKTFMT": "'SIMPLE  '"}),
        (2, 2, 1, {}),
        (2, 1, 2, {"PKTFMT": "'SIMPLE  '"}),
        (8, 2, 2, {"PKTFMT": "'SIMPLE  '"}),
    ],
)
def test_every_layout_gives_its_powers(spectrum, on_device, bits, polarisations, antennas, cards):
    samples = voltages(3 * antennas, 4 * 1001 + 23, polarisations, bits)
    name = save_raw(
        spectrum, guppi_blocks(samples, 1024, bits=bits, overlap=23, antennas=antennas, **cards)
    )
    rows = spectrum.spectra(name, "--length", 64, "--integrate", 5, *on_device)
    assert_close(rows, band_spectra(samples, 64, 5, antennas))
    one = ["--channel", 2, "--polarisation", polarisations - 1, "--antenna", antennas - 1]
    assert_close(
        spectrum.spectra(name, "--length", 64, *one), band_spectra(samples[-1:, :, -1:], 64)
    )


@pytest.mark.parametrize("width", [1e4, -1e4])
def test_all_products_come_in_one_pass_with_their_frequencies(spectrum, on_device, width):
    samples = voltages(3, 8192)
    blocks = guppi_blocks(samples, width=width)
    save_raw(spectrum, blocks[:3]), save_raw(spectrum, blocks[3:], "a.0001.raw")
    spectrum(
        "a",
        "--length",
        "2048,8,100",
        "--integrate",
        "2,128,3",
        "--spectra",
        "{length}.fil",
        *on_device,
    )
    for length, integrate in [(2048, 2), (8, 128), (100, 3)]:
        header, rows = read_filterbank(spectrum.folder / f"{length}.fil")
        assert_close(rows, band_spectra(samples, length, integrate))
        assert header["foff"] == pytest.approx(width / length / 1e6)
        assert header["fch1"] == pytest.approx(1420 - 1.5 * width / 1e6, abs=1e-9)
        assert header["tsamp"] == pytest.approx(length * integrate / 1e4)
    said = [header[key] for key in ("source_name", "tstart", "src_raj", "src_dej", "telescope_id")]
    assert said == ["SKY", 60000.5, 53000, -3000, 6]
    assert "refdm" not in header
    spectrum("a.0001.raw", "--spectra", "8.fil")
    later = read_filterbank(spectrum.folder / "8.fil")[0]["tstart"]
    assert (later - 60000.5) * 86400 == pytest.approx(3 * 1024 / 1e4, abs=1e-5)


def test_long_rows_are_summed_for_each_channel(spectrum, on_device):
    block = voltages(2, 2**16)
    gains = [1, 0.5, 0.25] * 14
    blocks = [
        guppi_blocks(np.rint(block * gain), 2**16, PKTIDX=i)[0] for i, gain in enumerate(gains)
    ]
    options = ["--length", "16384,512", "--integrate", "68,2176", "--spectra", "{length}.npy"]
    spectrum(save_raw(spectrum, blocks), *options, *on_device)
    for length in (16384, 512):
        each = {
            gain: band_spectra(np.rint(block * gain), length, 2**16 // length)[0]
            for gain in gains[:3]
        }
        expected = np.array([each[gain] for gain in gains[:34]]).reshape(2, 17, -1).mean(1)
        assert_close(np.load(spectrum.folder / f"{length}.npy"), expected)


@pytest.mark.parametrize("detector", ["local", "seti"])
def test_missing_blocks_keep_their_place_and_a_cut_one_is_dropped(spectrum, on_device, detector):
    samples = voltages(3, 8 * 4096) + 5
    samples[2, 6 * 4096 : 7 * 4096, 1] += 12 * np.exp(2j * np.pi * np.arange(4096) / 8)
    blocks = guppi_blocks(samples, 4096, -1e4)
    name = save_raw(spectrum, [blocks[0], *blocks[2:7], blocks[7][:-100]])
    hits = spectrum.spikes(
        name, "--length", 256, "--integrate", 16, "--detector", detector, *on_device
    )
    assert [(hit["row"], hit["frequency_hz"]) for hit in hits] == [(6, 1420e6 - 1e4 - 1250)]
    assert "lacks 1 of its 7 blocks" in spectrum.last.stderr
    assert "ends inside a block" in spectrum.last.stderr


def test_one_stream_of_a_lower_sideband_takes_a_chirp(spectrum):
    samples = voltages(2, 16384)
    seconds = np.arange(16384) / 1e4
    samples[1, :, 0] += 3 * np.exp(2j * np.pi * (1000 * seconds + 50 * seconds**2))
    name = save_raw(spectrum, guppi_blocks(samples, width=-1e4))
    assert "--polarisation" in spectrum.refusal(name, "--chirp", -100)
    (hit,) = spectrum.spikes(
        name, "--chirp", -100, "--length", 16384, "--channel", 1, "--polarisation", 0
    )
    assert hit["frequency_hz"] == pytest.approx(1420e6 - 5000 - 1082, abs=1)


@pytest.mark.parametrize(
    ("cards", "cause"),
    [
        ({"BLOCSIZE": 8000}, "BLOCSIZE or DIRECTIO contradicts the data"),
        ({"BLOCSIZE": 8191}, "no whole number of times"),
        ({"BLOCSIZE": 2**30}, "holds no whole block"),
        ({"BLOCSIZE": 2**50}, "must be from 1 to"),
        ({"BLOCSIZE": None}, "without BLOCSIZE"),
        ({"OBSNCHAN": "'many'"}, "OBSNCHAN = many"),
        ({"OBSNCHAN": 0}, "OBSNCHAN = 0"),
        ({"NBITS": 3}, "NBITS = 3"),
        ({"NPOL": 3}, "NPOL = 3"),
        ({"NANTS": 3}, "no multiple of NANTS"),
        ({"OVERLAP": 1024}, "OVERLAP = 1024"),
        ({"TBIN": 2e-4}, "by TBIN"),
        ({"CHAN_BW": -0.01}, "CHAN_BW"),
    ],
)
def test_a_header_at_odds_with_itself_or_its_data_is_refused(spectrum, cards, cause):
    assert cause in spectrum.refusal(save_raw(spectrum, guppi_blocks(voltages(2, 4096), **cards)))


def test_blocks_that_do_not_follow_each_other_are_refused(spectrum):
    samples = voltages(2, 4096)
    blocks = guppi_blocks(samples)
    for last, cause in [
        (blocks[1], "must rise"),
        (guppi_blocks(samples, PKTIDX=4 * 10**12)[0], "leaps"),
        (guppi_blocks(samples, OBSFREQ=1)[3], "differs from the first"),
    ]:
        assert cause in spectrum.refusal(save_raw(spectrum, [*blocks[:3], last]))
    assert "pipe" in spectrum.refusal(save_raw(spectrum, blocks), piped=True)
    assert "one for each length" in spectrum.refusal(
        "a", "--length", "8,16,32", "--integrate", "1,2"
    )


@pytest.mark.parametrize(("bits", "signed"), [(1, 0), (2, 0), (4, 0), (8, 0), (8, 1), (16, 0)])
def test_a_filterbank_is_read_as_stored(spectrum, bits, signed):
    values = np.random.default_rng(0).integers(0, 2**bits, (8, 3, 13)) - signed * 128
    stored = values.astype("<u2" if bits == 16 else "u1")
    if bits < 8:
        stored = (stored.reshape(-1, 8 // bits) @ 2 ** np.arange(0, 8, bits)).astype("u1")
    keys = {"nbits": bits, "nchans": 13, "nifs": 3, "signed": signed, "npuls": 7, "refdm": 1.5}
    assert (spectrum.spectra(spectrum.save("a.fil", filterbank(stored, **keys))) == values).all()


def test_conversions_keep_the_rows_and_the_header(spectrum):
    rows = Sky(20000, 60).powers.astype("f4")
    spectrum.save("a.fil", filterbank(rows) + b"cut")
    assert "ends inside row 60" in spectrum("a.fil", "--spectra", "b.h5").stderr
    for _ in range(2):
        spectrum("b.h5", "--spectra", "c.fil", "--start", 2 * ROW)
    header, converted = read_filterbank(spectrum.folder / "c.fil")
    assert (converted == rows[2:]).all()
    assert [header[key] for key in ("fch1", "foff", "tsamp")] == [TOP / 1e6, -BIN / 1e6, ROW]
    assert [header["src_raj"], header["src_dej"]] == pytest.approx([171003.98, -1058.8])
    assert header["tstart"] == pytest.approx(60000.25 + 2 * ROW / 86400, abs=1e-10)
    assert "is not replaced" in spectrum.refusal("c.fil", "--spectra", "a.fil")


def test_any_recording_becomes_a_filterbank(spectrum):
    samples = np.exp(-2j * np.pi * np.arange(4096) / 4).astype("c8")
    assert "--rate" in spectrum.refusal(spectrum.save("a.cf32", samples), "--spectra", "a.fil")
    spectrum("a.cf32", "--rate", "1M", "--center", "100M", "--spectra", "a.fil", piped=False)
    header, rows = read_filterbank(spectrum.folder / "a.fil")
    assert header["fch1"] + header["foff"] * rows[0].argmax() == pytest.approx(99.75)


def test_a_filterbank_has_spikes_signals_and_a_page(spectrum, open_page):
    sky = Sky().add(3000, 0, 100)
    sky.powers[:, 1024::2048] *= 9
    spectrum.save("a.fil", sky.file())
    (signal,) = spectrum.signals("a.fil", "--coarse-width", 2048, "--html", "a.html")
    assert signal["frequency_hz"] == pytest.approx(TOP - 3000 * BIN, abs=1)
    assert signal["rows"] == 16
    assert signal["snr"] == pytest.approx(25, rel=0.15)
    assert "4 coarse channels by --coarse-width" in open_page("a.html").inner_text("body")


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"mystery": 1.0}, "unknown key 'mystery'"),
        ({"nbits": 12}, "nbits = 12"),
        ({"nchans": -4}, "nchans from 1"),
        ({"nchans": 10**9}, "holds no whole row"),
        ({"nifs": 0}, "nifs from 1"),
        ({"foff": 0.0}, "foff = 0"),
        ({"tsamp": -1.0}, "tsamp = -1"),
        ({"fch1": None}, "without fch1"),
        ({"data_type": 2}, "data_type 2"),
        ({"source_name": "x" * 5000}, "the limit is 4096"),
    ],
)
def test_a_bad_filterbank_is_refused(spectrum, keys, cause):
    assert cause in spectrum.refusal(spectrum.save("a.fil", filterbank(np.ones((4, 64)), **keys)))


def test_options_for_samples_are_refused_for_spectra(spectrum):
    spectrum.save("a.fil", filterbank(np.ones((4, 64))))
    assert "only samples take --length" in spectrum.refusal("a.fil", "--length", 8)
    assert "pipe" in spectrum.refusal("a.fil", piped=True)
    assert "inside its header" in spectrum.refusal(
        spectrum.save("b.fil", filterbank(np.ones((0, 8)))[:60])
    )
