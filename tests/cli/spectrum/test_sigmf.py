import tarfile

import pytest
from recordings import assert_close, iq, noise, powers, sigmf_metadata, tones, values

PAIRS = noise((256, 2), "<i2")


def save_pair(spectrum, metadata, data=PAIRS):
    spectrum.save("a.sigmf-data", data)
    return spectrum.save("a.sigmf-meta", metadata)


@pytest.mark.parametrize("kind", ["r", "c"])
@pytest.mark.parametrize(
    "number",
    ["i8", "u8"]
    + [
        f"{n}_{order}" for n in ["i16", "u16", "i32", "u32", "f32", "f64"] for order in ["le", "be"]
    ],
)
def test_every_datatype(spectrum, kind, number):
    dtype = f"{'>' if number.endswith('be') else '<'}{number[0]}{int(number[1:3]) // 8}"
    pairs = noise((128, 2), dtype)
    name = save_pair(spectrum, sigmf_metadata(kind + number), pairs.tobytes())
    expected = iq(pairs) if kind == "c" else values(pairs).ravel()
    assert_close(spectrum.spectra(name, "--length", 32), powers(expected, 32))


def test_channels(spectrum):
    stored = noise((30_000, 3, 2), "<i2")
    name = save_pair(spectrum, sigmf_metadata("ci16_le", num_channels=3), stored)
    assert_close(spectrum.spectra(name, "--channel", 2), powers(iq(stored[:, 2]), 1024))
    assert "channel 2 of 3" in spectrum.last.stdout
    assert "no channel 3" in spectrum.refusal(name, "--channel", 3)


@pytest.mark.parametrize("name", ["a.sigmf-meta", "a.sigmf-data", "a"])
def test_any_of_its_names_and_as_windows_saves_it(spectrum, name):
    metadata = sigmf_metadata("ci16_le", sample_rate="2e6", num_channels=1.0)
    save_pair(spectrum, b"\xef\xbb\xbf" + metadata.replace(b"\n", b"\r\n"))
    assert_close(spectrum.spectra(name, "--length", 32), powers(iq(PAIRS), 32))
    assert "at 2 MHz" in spectrum.last.stdout


@pytest.mark.parametrize("flavour", [tarfile.PAX_FORMAT, tarfile.GNU_FORMAT])
def test_archives(spectrum, flavour):
    save_pair(spectrum, sigmf_metadata("ci16_le"))
    with tarfile.open(spectrum.folder / "all.sigmf", "w", format=flavour) as archive:
        for name in ["a.sigmf-data", "a.sigmf-meta"]:
            archive.add(spectrum.folder / name, "long" * 30 + "/" + name)
    assert_close(spectrum.spectra("all.sigmf", "--length", 32), powers(iq(PAIRS), 32))


def test_a_dataset_with_headers_and_a_trailer(spectrum):
    captures = [{"sample_start": 0, "header_bytes": 5}, {"sample_start": 100, "header_bytes": 3}]
    spectrum.save("b.dat", b"first" + bytes(PAIRS[:100]) + b"2nd" + bytes(PAIRS[100:]) + bytes(200))
    metadata = sigmf_metadata("ci16_le", captures, dataset="b.dat", trailing_bytes=200)
    found = spectrum.spectra(spectrum.save("a.sigmf-meta", metadata), "--length", 32)
    assert_close(found, powers(iq(PAIRS), 32))
    assert "would overwrite" in spectrum.refusal("a.sigmf-meta", "--spikes", "b.dat")


def test_hits_follow_a_change_of_frequency(spectrum):
    captures = [{"sample_start": 0, "frequency": 1e6}, {"sample_start": 1024, "frequency": 2e6}]
    metadata = sigmf_metadata("cf32_le", captures, sample_rate=1000)
    hits = spectrum.spikes(save_pair(spectrum, metadata, tones(2048, (0.25, 1))))
    assert [hit["frequency_hz"] for hit in hits] == [1_000_250, 2_000_250]


@pytest.mark.parametrize(
    ("metadata", "cause"),
    [
        (b'{"global": {,}}', "not JSON: parse error at line 1, column 13"),
        (b"[" * 100_000, "nested over 64 deep"),
        (b'{"global": {}}', "no core:datatype"),
        (sigmf_metadata("ci12_le"), "unknown core:datatype 'ci12_le'"),
        (sigmf_metadata("ci16_le", num_channels=0), "core:num_channels as 0"),
        (sigmf_metadata("ci16_le", sample_rate=-5), "sample rate of -5"),
        (sigmf_metadata("ci16_le", sample_rate="fast"), "'fast', which is not a number"),
        (sigmf_metadata("ci16_le", [{"sample_start": 257}]), "sample 257, past the end"),
        (sigmf_metadata("ci16_le", trailing_bytes=9999), "contradicts its data"),
        (sigmf_metadata("ci16_le", dataset="../b.dat"), "in the same folder"),
        (sigmf_metadata("ci16_le", dataset="b.dat"), "there is no file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals(spectrum, metadata, cause):
    assert cause in spectrum.refusal(save_pair(spectrum, metadata), "--length", 32)


def test_data_without_metadata_needs_a_format(spectrum):
    name = spectrum.save("a.sigmf-data", PAIRS)
    assert "lacks its metadata" in spectrum.refusal(name)
    assert_close(spectrum.spectra(name, "--length", 32, "--format", "cs16"), powers(iq(PAIRS), 32))
