"""Raw samples, .npy and .sah."""

import io

import numpy as np
import pytest
from recordings import assert_close, iq, noise, powers, values, work_unit

SAMPLES = noise(256, "complex64")
PAIRS = noise((256, 2), "int16")
SIGNS = noise((1536, 2), "uint8") % 2


def npy(array, version=None):
    stream = io.BytesIO()
    np.lib.format.write_array(stream, array, version)
    return stream.getvalue()


@pytest.mark.parametrize(
    ("name", "dtype"), [("cu8", "u1"), ("CS8", "i1"), ("cs16", "<i2"), ("cfile", "<f4")]
)
def test_raw_by_extension_by_format_and_from_a_pipe(spectrum, name, dtype):
    pairs = noise((300_000, 2), dtype)
    expected = powers(iq(pairs), 1024)
    assert_close(spectrum.spectra(spectrum.save(f"a.{name}", pairs)), expected)
    assert_close(spectrum.spectra(f"a.{name}", "--format", name, piped=True), expected)
    assert_close(spectrum.spectra(spectrum.save("b.rf32", pairs), "--format", name), expected)


def test_gqrx_puts_everything_in_the_name(spectrum):
    name = spectrum.save("gqrx_20240101_120000_145800000_1800000_fc.raw", SAMPLES)
    assert_close(spectrum.spectra(name, "--length", 32), powers(SAMPLES, 32))
    assert "at 1.8 MHz (142 µs), tuned to 145.8 MHz" in spectrum.last.stdout


ARRAYS = {
    "complex64": (npy(SAMPLES), SAMPLES),
    "version 3, big-endian": (npy(SAMPLES.astype(">c16"), (3, 0)), SAMPLES),
    "real": (npy(SAMPLES.real), SAMPLES.real),
    "int64": (npy(PAIRS[:, 0].astype("int64")), values(PAIRS)[:, 0]),
    "one row": (npy(SAMPLES[None, :]), SAMPLES),
    "columns": (npy(PAIRS), iq(PAIRS)),
    "Fortran columns": (npy(np.asfortranarray(PAIRS)), iq(PAIRS)),
    "rows": (npy(PAIRS.T.copy()), iq(PAIRS)),
    "records": (npy(PAIRS.view([("re", "<i2"), ("im", "<i2")])), iq(PAIRS)),
}


@pytest.mark.parametrize("kind", ARRAYS)
def test_arrays(spectrum, kind):
    contents, samples = ARRAYS[kind]
    found = spectrum.spectra(spectrum.save("a.npy", contents), "--length", 32)
    assert_close(found, powers(samples, 32))


def test_the_shorter_axis_is_channels(spectrum):
    array = noise((3, 40_000), "complex64")
    for stored in [array, array.T.copy()]:
        found = spectrum.spectra(spectrum.save("a.npy", npy(stored)), "--channel", 1)
        assert_close(found, powers(array[1], 1024))


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_work_units(spectrum, line_end):
    name = spectrum.save("unit", work_unit(SIGNS, nsamples=1500).replace(b"\n", line_end))
    samples = iq(2 * SIGNS.astype(int) - 1).conj()[:1500]
    assert_close(spectrum.spectra(name, "--length", 64), powers(samples, 64))
    hits = spectrum.spikes(name, "--length", 64, "--threshold", 0, "--spikes-per-row", 64)
    hertz = {hit["bin"]: hit["frequency_hz"] for hit in hits}
    assert (hertz[59], hertz[60]) == (1_005_900, 999_600)


@pytest.mark.parametrize(
    ("name", "contents", "cause"),
    [
        ("a.cu8", b"", "is empty"),
        ("a.cu8", bytes(62), "too short: it has 31 samples, and one row needs 32"),
        ("a.iq", bytes(999), "unknown type; for raw samples give --format"),
        ("a.cu8.gz", bytes(999), "compressed"),
        ("a.npy", npy(SAMPLES)[:-8], "the shape needs 2048 bytes, but 2040 are there"),
        ("a.npy", npy(SAMPLES) + bytes(8), "but 2056 are there"),
        ("a.npy", npy(SAMPLES)[:50], "cut-off header"),
        ("a.npy", npy(SAMPLES[:0]), "empty array"),
        ("a.npy", npy(SAMPLES.reshape(4, 8, 8)), "the shape (4,8,8)"),
        ("a.npy", npy(np.array([None] * 99)), "unknown type '|O'"),
        ("a.npy", npy(SAMPLES.real.astype("float16")), "unknown type '<f2'"),
        ("a.sah", work_unit(SIGNS, bits=4), "4 bits per sample"),
        ("a.sah", work_unit(SIGNS, nsamples=2000), "nsamples is 2000, but 1536"),
        ("a.sah", work_unit(SIGNS).replace(b"\n", b" \n"), "spaces at the ends of lines"),
        ("a.sah", work_unit(SIGNS).replace(b'">\n', b'">\n '), "a line of 65 characters"),
        ("a.sah", b"<result></result>", "not a SETI@home work unit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals(spectrum, name, contents, cause):
    spectrum.save(name, contents)
    assert cause in spectrum.refusal(name, "--length", 32, "--spectra", "out.npy")


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (b"", "standard input is empty"),
        (npy(SAMPLES)[:-8], "contradicts its data"),
        (npy(SAMPLES[:31]), "too short"),
        (ARRAYS["rows"][0], "a pipe cannot carry"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_in_a_pipe(spectrum, contents, cause):
    spectrum.save("a", contents)
    assert cause in spectrum.refusal("a", "--length", 32, "--spikes", "out.csv", piped=True)


def test_format_may_not_contradict_a_header(spectrum):
    name = spectrum.save("a.npy", npy(SAMPLES))
    assert "says cf32, against --format cu8" in spectrum.refusal(name, "--format", "cu8")
