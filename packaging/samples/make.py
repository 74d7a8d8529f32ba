"""Writes the HDF5 files that scripts/check-packages searches, in Breakthrough Listen's layout.

Each holds noise and one signal, which starts in channel 100 and drifts by one channel a row.
"""

from pathlib import Path

import h5py  # type: ignore[import-untyped]
import hdf5plugin
import numpy as np

ROWS, CHANNELS = 16, 256
rows = np.random.default_rng(0).gamma(100, 1, (ROWS, 1, CHANNELS)).round().astype("f4")
rows[np.arange(ROWS), 0, 100 + np.arange(ROWS)] += 100
for packing in ("lz4", "zstd"):
    with h5py.File(Path(__file__).with_name(f"{packing}.h5"), "w") as file:
        file.attrs.update({"CLASS": np.bytes_("FILTERBANK"), "VERSION": np.bytes_("1.0")})
        data = file.create_dataset(
            "data", data=rows, chunks=(4, 1, CHANNELS), **hdf5plugin.Bitshuffle(cname=packing)
        )
        data.attrs.update({"fch1": 8420.0, "foff": -4e-6, "tsamp": 16.0, "tstart": 60000.0})
        data.attrs.update({"source_name": np.bytes_("SAMPLE"), "nchans": CHANNELS, "nifs": 1})
