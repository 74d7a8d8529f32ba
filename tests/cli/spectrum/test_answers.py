"""Agreement with SciPy, and with known answers for public recordings."""

import numpy as np
import pytest
from recordings import assert_close, noise, powers
from scipy import signal

WINDOWS = {"none": "boxcar", "tukey": ("tukey", 0.25)} | {
    name: name
    for name in ["hann", "hamming", "blackman", "blackmanharris", "nuttall", "flattop", "bartlett"]
}


def scipy_rows(samples, window, length, overlap, scale):
    real = not np.iscomplexobj(samples)
    exact = samples.astype("float64" if real else "complex128")
    options = {"detrend": False, "return_onesided": real, "scaling": scale}
    return signal.spectrogram(exact, 48000, WINDOWS[window], length, overlap, **options)[2].T


@pytest.mark.parametrize("scale", ["spectrum", "density"])
@pytest.mark.parametrize("window", WINDOWS)
def test_windows_overlaps_and_scales(spectrum, on_device, window, scale):
    options = ["--window", window, "--scale", scale, "--rate", "48k", *on_device]
    for name, dtype, overlap in [("a.cf32", "c8", 0), ("a.cf32", "c8", 128), ("a.rf32", "f4", 77)]:
        samples = noise(70_000, dtype)
        spectrum.save(name, samples)
        lengths = ["--length", "256,375", "--overlap", overlap]
        spectrum(name, *options, *lengths, "--spectra", "{length}.npy")
        for length in [256, 375]:
            expected = scipy_rows(samples, window, length, overlap, scale)
            assert_close(np.load(spectrum.folder / f"{length}.npy"), expected)


def test_integration_then_decibels_and_shift(spectrum, on_device):
    samples = noise(70_000, "complex64")
    options = ["--length", 128, "--integrate", 7, "--db", "--shift", "--swap-iq", *on_device]
    found = spectrum.spectra(spectrum.save("a.cf32", samples), *options)
    means = powers(samples.imag + 1j * samples.real, 128).reshape(-1, 7, 128).mean(axis=1)
    np.testing.assert_allclose(found, np.fft.fftshift(10 * np.log10(means), 1), atol=1e-4)


@pytest.mark.parametrize(
    ("name", "options", "rows", "count", "strongest"),
    [
        ("adsb_modes1.cu8", [], 348, 326, (63, 990, 404.678897)),
        ("gnss_cttc.cf32", [], 15, 13, (5, 149, 56.153451)),
        (
            "seti_reference_work_unit.sah",
            ["--length", 131072, "--threshold", 16],
            8,
            None,
            (1, 96079, 16.173288),
        ),
    ],
)
def test_public_answers(
    spectrum, on_device, public_recordings, name, options, rows, count, strongest
):
    spectrum.always = ("--detector", "seti")
    hits = spectrum.spikes(public_recordings / name, *options, *on_device, "--spectra", "out.npy")
    best = max(hits, key=lambda hit: hit["power"])
    assert (best["row"], best["bin"], best["power"]) == pytest.approx(strongest, rel=5e-6)
    assert count in (None, len(hits))
    assert len(np.load(spectrum.folder / "out.npy")) == rows


def test_a_kiwisdr_recording_is_read_through_all_its_chunks(spectrum, on_device, public_recordings):
    name = public_recordings / "dcf77_kiwisdr_iq.wav"
    assert spectrum.spectra(name, "--length", 256, *on_device).shape == (1382, 256)
    assert spectrum.last.stderr == ""


def test_sigmfs_own_sample(spectrum, on_device, public_recordings):
    stored = np.fromfile(public_recordings / "sigmf_logo.sigmf-data", "<i2").reshape(-1, 2)
    name = public_recordings / "sigmf_logo.sigmf-meta"
    assert_close(spectrum.spectra(name, "--channel", 1, *on_device), powers(stored[:, 1], 1024))
