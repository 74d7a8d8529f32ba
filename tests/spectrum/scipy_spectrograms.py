"""Prints scipy_spectrograms.txt, which spares the tests SciPy.

A line holds the kind of samples, the window, the scale, the length, the overlap, and then the
mean of the first two spectra of scipy.signal.spectrogram.
"""

from itertools import product

import numpy as np
from scipy import signal

WINDOWS = "none hann hamming blackman blackmanharris nuttall flattop bartlett tukey"
IN_SCIPY = {"none": "boxcar", "tukey": ("tukey", 0.25)}

values = np.arange(256) ** 2 * 37 % 101 - 50.0
for kind, window, scale, (length, overlap) in product(
    ["real", "complex"], WINDOWS.split(), ["spectrum", "density"], [(16, 6), (9, 0)]
):
    _, _, spectra = signal.spectrogram(
        values if kind == "real" else values.view(complex),
        fs=250,
        window=IN_SCIPY.get(window, window),
        nperseg=length,
        noverlap=overlap,
        detrend=False,
        return_onesided=kind == "real",
        scaling=scale,
    )
    mean = spectra[:, :2].mean(axis=1)
    print(kind, window, scale, length, overlap, *(f"{power:.8g}" for power in mean))
