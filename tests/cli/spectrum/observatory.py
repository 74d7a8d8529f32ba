"""Telescopes' files, written from their definitions, and skies with known signals."""

import struct
from pathlib import Path

import numpy as np

BIN, ROW, TOP = 2.7939677238464355, 18.253611008, 8420e6
TYPES = dict.fromkeys(
    ["machine_id", "telescope_id", "data_type", "nchans", "nbits", "nifs", "nbeams", "ibeam"], "<i"
)
TYPES |= {"barycentric": "<i", "nsamples": "<i", "npuls": "<q", "signed": "<b"}


def word(text):
    return struct.pack("<i", len(text.encode())) + text.encode()


def filterbank(rows, **keys):
    """`rows` are (time, channel) or (time, IF, channel) and stored as their type is."""
    header = {"source_name": "SKY", "data_type": 1, "nchans": rows.shape[-1], "nbits": 32}
    header |= {
        "nifs": rows.shape[1] if rows.ndim == 3 else 1,
        "fch1": TOP / 1e6,
        "foff": -BIN / 1e6,
    }
    header |= {"tstart": 60000.25, "tsamp": ROW, "src_raj": 171003.98, "src_dej": -1058.8} | keys
    pairs = [
        word(key)
        + (word(value) if isinstance(value, str) else struct.pack(TYPES.get(key, "<d"), value))
        for key, value in header.items()
        if value is not None
    ]
    values = rows.astype("<f4") if rows.dtype.kind == "f" else rows
    return word("HEADER_START") + b"".join(pairs) + word("HEADER_END") + values.tobytes()


def read_filterbank(path):
    contents, at, header = Path(path).read_bytes(), 0, {}

    def take(form):
        nonlocal at
        at += struct.calcsize(form)
        return struct.unpack_from(form, contents, at - struct.calcsize(form))[0]

    def text():
        return take(f"{take('<i')}s").decode()

    assert text() == "HEADER_START"
    while (key := text()) != "HEADER_END":
        header[key] = (
            text() if key in ("source_name", "rawdatafile") else take(TYPES.get(key, "<d"))
        )
    rows = np.frombuffer(contents, "<f4", offset=at).reshape(-1, header["nifs"], header["nchans"])
    return header, rows[:, 0] if header["nifs"] == 1 else rows


LEVELS = np.array([3.335875, 1, -1, -3.335875])


def voltages(channels, times, polarisations=2, bits=8, seed=0):
    """(channel, time, polarisation), of values that so many bits can hold."""
    parts = np.random.default_rng(seed).normal(0, 1, (channels, times, polarisations, 2))
    if bits == 2:
        return LEVELS[np.digitize(parts, [1, 0, -1])].view(complex)[..., 0]
    most = 2 ** (bits - 1)
    return np.rint(parts * most / 6).clip(-most, most - 1).view(complex)[..., 0]


def packed(samples, bits):
    parts = np.stack([samples.real, samples.imag], -1).ravel()
    if bits == 2:
        codes = abs(parts[:, None] - LEVELS).argmin(1).reshape(-1, 4)
        return (codes @ [64, 16, 4, 1]).astype("u1").tobytes()
    parts = np.rint(parts).astype(int)
    if bits == 4:
        return ((parts.reshape(-1, 2) & 15) @ [16, 1]).astype("u1").tobytes()
    return parts.clip(-(2 ** (bits - 1)), 2 ** (bits - 1) - 1).astype(f"<i{bits // 8}").tobytes()


def guppi_blocks(samples, times=1024, width=1e4, bits=8, overlap=0, antennas=1, **cards):
    """Each block's bytes. A card that is None is left out."""
    channels, total, polarisations = samples.shape
    blocks = []
    for number, first in enumerate(range(0, total - times + 1, times - overlap)):
        block = samples[:, first : first + times]
        data = packed(block.swapaxes(0, 1) if "SIMPLE" in cards.get("PKTFMT", "") else block, bits)
        header = {"TELESCOP": "'GBT     '", "SRC_NAME": "'SKY     '", "OBSFREQ": 1420.0}
        header |= {
            "OBSBW": channels // antennas * width / 1e6,
            "TBIN": 1 / abs(width),
            "NBITS": bits,
        }
        header |= {"OBSNCHAN": channels, "NPOL": polarisations**2, "BLOCSIZE": len(data)}
        header |= {"OVERLAP": overlap, "NANTS": antennas, "PKTIDX": 40 * number, "DIRECTIO": 1}
        header |= {
            "STT_IMJD": 60000,
            "STT_SMJD": 43200,
            "RA_STR": "'05:30:00.0'",
            "DEC_STR": "'-00:30:00'",
        }
        header |= cards
        lines = [f"{key:8}= {value}" for key, value in header.items() if value is not None]
        text = "".join(line.ljust(80) for line in [*lines, "END"]).encode()
        blocks.append(text + bytes(-len(text) % 512 if header["DIRECTIO"] else 0) + data)
    return blocks


def band_spectra(samples, length, integrate=1, antennas=1):
    """(row, channel) in a filterbank's order, summed over polarisations and antennas."""
    rows = samples.shape[1] // (length * integrate)
    cut = samples[:, : rows * length * integrate]
    cut = cut.reshape(antennas, len(samples) // antennas, rows, integrate, length, -1)
    power = (abs(np.fft.fft(cut, axis=4)) ** 2).sum((0, 5)).mean(2)
    return np.fft.fftshift(power, -1).swapaxes(0, 1).reshape(rows, -1)


class Sky:
    """Rows that fall from TOP, with noise of mean 1. A line is (Hz at time 0, Hz/s)."""

    def __init__(self, channels=8192, rows=16, terms=102, start=0.0, seed=0):
        self.powers = np.random.default_rng(seed).gamma(terms, 1 / terms, (rows, channels))
        self.terms, self.start, self.lines = terms, start, []

    def add(self, channel, drift, snr, smeared=True, rows=slice(None), skirts=False, bend=0.0):
        """`snr` is what it would have in one channel. Smeared over w, it has 1/√w of that."""
        count, channels = self.powers.shape
        moments = np.arange(count)[:, None] + ((np.arange(64) + 0.5) / 64 if smeared else 0)
        seconds = self.start + ROW * moments
        places = channel - (drift * seconds + bend * seconds**2) / BIN
        height = snr / np.sqrt(self.terms * count) / places.shape[1]
        for row in np.arange(count)[rows]:
            if skirts:
                self.powers[row] += height * (
                    np.sinc(np.arange(channels) - places[row, :, None]) ** 2
                ).sum(0)
                continue
            at = np.rint(places[row]).astype(int)
            np.add.at(self.powers[row], at[(at >= 0) & (at < channels)], height)
        self.lines.append((TOP - channel * BIN, drift))
        return self

    def file(self, **keys):
        return filterbank(self.powers, tstart=60000.25 + self.start / 86400, **keys)


def is_line(signal, line, hertz=2 * BIN, drift=0.02):
    """Judged in the signal's middle, where its frequency is best known."""
    middle = signal["time_s"] + signal["duration_s"] / 2
    found = signal["frequency_hz"] + signal["drift_hz_s"] * signal["duration_s"] / 2
    slack = abs(line[1]) / 20
    near = abs(found - line[0] - line[1] * middle) < hertz + slack * 50
    return near and abs(signal["drift_hz_s"] - line[1]) < drift + slack


def assert_lines(signals, lines, **tolerances):
    missing = [
        line for line in lines if not any(is_line(one, line, **tolerances) for one in signals)
    ]
    assert (missing, len(signals)) == ([], len(lines)), signals
