"""Writes recordings as other programs do, and says what their spectra must be."""

import json
import struct

import numpy as np


def noise(shape, dtype, seed=1):
    dtype = np.dtype(dtype)
    random = np.random.default_rng(seed)
    if dtype.kind == "c":
        return (random.normal(size=shape) + 1j * random.normal(size=shape)).astype(dtype)
    if dtype.kind == "f":
        return random.normal(size=shape).astype(dtype)
    limits = np.iinfo(dtype)
    return random.integers(limits.min, limits.max, shape, dtype.type, endpoint=True).astype(dtype)


def values(stored):
    """Unsigned numbers less their midpoint."""
    return stored - np.iinfo(stored.dtype).max / 2 if stored.dtype.kind == "u" else stored * 1.0


def iq(pairs):
    return values(pairs)[:, 0] + 1j * values(pairs)[:, 1]


def tones(count, *cycles_and_amplitudes):
    """Complex noise with tones, each at so many cycles a sample."""
    samples = noise(count, "complex128")
    for cycles, amplitude in cycles_and_amplitudes:
        samples += amplitude * np.exp(2j * np.pi * cycles * np.arange(count))
    return samples.astype("complex64")


def powers(samples, length):
    rows = samples[: len(samples) // length * length].reshape(-1, length)
    if np.iscomplexobj(rows):
        return abs(np.fft.fft(rows.astype("complex128"))) ** 2
    return abs(np.fft.rfft(rows.astype("float64"))) ** 2


def assert_close(found, expected):
    assert found.dtype == np.float32
    assert found.shape == expected.shape
    assert np.linalg.norm(found - expected) <= 2e-6 * np.linalg.norm(expected)


def chunk(name, body, length=None, order="<"):
    header = name + struct.pack(order + "I", len(body) if length is None else length)
    return header + body + b"\0" * (len(body) % 2)


def fmt(channels=2, bits=16, code=1, frame=None, more=b"", order="<"):
    frame = channels * bits // 8 if frame is None else frame
    body = struct.pack(order + "HHIIHH", code, channels, 8000, 8000 * frame, frame, bits)
    return chunk(b"fmt ", body + more, order=order)


def wav(*chunks, kind=b"RIFF", length=None, order="<"):
    return chunk(kind, b"WAVE" + b"".join(chunks), length, order)


def sigmf_metadata(datatype, captures=({"sample_start": 0},), **fields):
    def core(entries):
        return {f"core:{key}": value for key, value in entries.items()}

    described = core({"datatype": datatype, "version": "1.2.0", **fields})
    document = {"global": described, "captures": [core(c) for c in captures], "annotations": []}
    return json.dumps(document, indent=2).encode()


def work_unit(signs, nsamples=None, bits=2):
    """`signs` holds a bit for I and one for Q in each row."""
    pairs = (2 * signs[:, 0] + signs[:, 1]).reshape(-1, 4)
    packed = (pairs << np.array([0, 2, 4, 6])).sum(axis=1).reshape(-1, 2)[:, ::-1].reshape(-1, 3)
    words = (packed << np.array([0, 8, 16])).sum(axis=1)
    text = bytes(32 + (int(word) >> shift & 63) for word in words for shift in (0, 6, 12, 18))
    lines = b"".join(text[at : at + 64] + b"\n" for at in range(0, len(text), 64))
    header = f"""<workunit>\n<workunit_header>\n<nsamples>{nsamples or len(signs)}</nsamples>
        <bits_per_sample>{bits}</bits_per_sample> <sample_rate>2500000.0</sample_rate>
        <subband_desc><base>1000000</base><sample_rate>6400</sample_rate></subband_desc>
        </workunit_header>\n<data length={len(lines)} encoding="x-setiathome">\n"""
    return header.encode() + lines + b"</data>\n</workunit>\n"
