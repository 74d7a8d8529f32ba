"""What a receiver records: shaped noise, and tones of a known strength over it."""

import csv
from collections import Counter

import numpy as np

PASSBANDS = {
    "flat": lambda f: np.ones_like(f),
    "roll-off": lambda f: (1 + (f / 0.4) ** 24) ** -0.5,
    "gentle": lambda f: (1 + (f / 0.2) ** 4) ** -0.5,
    "tilt": lambda f: 10 ** (0.25 * np.sin(2 * np.pi * f)),
    "ripple": lambda f: 1 + 0.2 * np.cos(2 * np.pi * 7 * f),
    "narrow": lambda f: 0.01 + (1 + ((f - 0.1) / 0.08) ** 16) ** -0.5,
    "brick wall": lambda f: 0.02 + (abs(f - 0.03) < 0.217),
    "notch": lambda f: 1.03 - np.exp(-(((f + 0.2) / 0.02) ** 2)),
    "red": lambda f: np.sqrt(1 + (0.02 / (abs(f) + 1e-5)) ** 2),
}


def gaussian(count, seed, passband="flat"):
    """Complex noise whose power is 1 where the passband's gain is."""
    white = np.random.default_rng(seed).standard_normal(2 * count, np.float32).view(np.complex64)
    if passband != "flat":
        white = np.fft.ifft(np.fft.fft(white) * PASSBANDS[passband](np.fft.fftfreq(count)))
    return white * 0.5**0.5


def tone(count, length, bin, snr, bins_a_row=0.0):
    """On a bin and with no window, its power is `snr` times that of the noise."""
    rows = np.arange(count) / length
    return (snr / length) ** 0.5 * np.exp(2j * np.pi * rows * (bin + bins_a_row * rows / 2))


def search(spectrum, samples, *options, kind="spikes", **more):
    """At a rate that makes a bin 1 Hz and a row 1 s, unless the options say otherwise."""
    real = not np.iscomplexobj(samples)
    name = spectrum.save("a.rf32" if real else "a.cf32", samples.astype("f4" if real else "c8"))
    length = options[options.index("--length") + 1] if "--length" in options else 1024
    rate = () if "--rate" in options else ("--rate", length)
    done = spectrum(name, "--format", name[2:], *rate, *options, f"--{kind}", "-", **more)
    lines = csv.DictReader(done.stdout.splitlines())
    return [{key: float(text) for key, text in line.items()} for line in lines]


def tally(hits, places, within=1.0):
    """The number of rows with a hit at each place, and the hits at none of them."""
    rows, others = Counter(), []
    for hit in hits:
        near = [place for place in places if abs(hit["frequency_hz"] - place) <= within]
        rows.update(near[:1])
        others += [] if near else [hit]
    return [rows[place] for place in places], others
