import os
import struct
from pathlib import Path

import numpy as np
import pytest
from recordings import assert_close, chunk, fmt, iq, noise, powers, values, wav

PAIRS = noise((640, 2), "<i2")
DATA = PAIRS.tobytes()
UNKNOWN = 0xFFFFFFFF
PCM_GUID = bytes.fromhex("0100000000001000800000aa00389b71")
INFO = chunk(b"LIST", b"INFO" + chunk(b"ISFT", b"a recorder\0"))
DS64 = chunk(b"ds64", struct.pack("<QQQI", 0, len(DATA), 640, 0))
KIWI = [
    chunk(b"kiwi", bytes(10)) + chunk(b"data", DATA[at : at + 512]) for at in range(0, 2560, 512)
]

SOUND = {
    "plain": wav(fmt(), chunk(b"data", DATA)),
    "extra chunks": wav(chunk(b"JUNK", b"odd"), fmt(), chunk(b"data", DATA), INFO),
    "an unknown chunk last": wav(fmt(), chunk(b"data", DATA), chunk(b"mine", b"x" * 301)),
    "no padding": wav(fmt(), chunk(b"note", b"odd")[:-1], chunk(b"data", DATA)),
    "repeated chunks": wav(fmt(), *KIWI),
    "joined": wav(fmt(), chunk(b"data", DATA[:1000])) + wav(fmt(), chunk(b"data", DATA[1000:])),
    "a tag after the end": wav(fmt(), chunk(b"data", DATA)) + b"TAG" + bytes(300),
    "extensible": wav(
        fmt(code=0xFFFE, more=struct.pack("<HHI", 22, 16, 3) + PCM_GUID), chunk(b"data", DATA)
    ),
    "RF64": wav(DS64, fmt(), chunk(b"data", DATA, UNKNOWN), INFO, kind=b"RF64", length=UNKNOWN),
    "RIFX": wav(
        fmt(order=">"),
        chunk(b"data", PAIRS.astype(">i2").tobytes(), order=">"),
        kind=b"RIFX",
        order=">",
    ),
    "streamed": wav(fmt(), chunk(b"data", DATA, UNKNOWN), length=UNKNOWN),
    "a wrong outer length": wav(fmt(), chunk(b"data", DATA), length=36),
}


@pytest.mark.parametrize("piped", [False, True])
@pytest.mark.parametrize("kind", SOUND)
def test_layouts(spectrum, kind, piped):
    found = spectrum.spectra(spectrum.save("a.WAV", SOUND[kind]), "--length", 32, piped=piped)
    assert_close(found, powers(iq(PAIRS), 32))
    assert spectrum.last.stderr == ""


@pytest.mark.parametrize("piped", [False, True])
@pytest.mark.parametrize("length", [0, 1001, 1024, 0x7FFFF000])
def test_a_wrong_data_length_loses_nothing(spectrum, length, piped):
    name = spectrum.save("a.wav", wav(fmt(), chunk(b"data", DATA, length), length=36 + length))
    assert_close(spectrum.spectra(name, "--length", 32, piped=piped), powers(iq(PAIRS), 32))
    assert f"{length} bytes of samples" in spectrum.last.stderr


@pytest.mark.parametrize(("dtype", "code"), [("u1", 1), ("<i4", 1), ("<f4", 3), ("<f8", 3)])
def test_types_in_iq_and_mono(spectrum, dtype, code):
    pairs = noise((128, 2), dtype)
    for channels, samples in [(2, iq(pairs)), (1, values(pairs).ravel())]:
        contents = wav(fmt(channels, 8 * pairs.itemsize, code), chunk(b"data", pairs.tobytes()))
        found = spectrum.spectra(spectrum.save("a.wav", contents), "--length", 32)
        assert_close(found, powers(samples, 32))


def test_24_bits(spectrum):
    pairs = noise((128, 2), "<i4") >> 8
    packed = pairs.view(np.uint8).reshape(-1, 4)[:, :3].tobytes()
    name = spectrum.save("a.wav", wav(fmt(bits=24), chunk(b"data", packed)))
    assert_close(spectrum.spectra(name, "--length", 32), powers(iq(pairs), 32))


def test_a_chosen_channel_of_two_is_real(spectrum):
    found = spectrum.spectra(spectrum.save("a.wav", SOUND["plain"]), "--length", 32, "--channel", 1)
    assert_close(found, powers(values(PAIRS)[:, 1], 32))


@pytest.mark.parametrize(
    ("name", "auxi"),
    [
        ("a.wav", bytes(32) + struct.pack("<I", 7_100_000) + bytes(128)),
        ("a.wav", '<?xml?><Definition RadioCenterFreq="7100000"/>'.encode("utf-16-le")),
        ("SDRSharp_20240101_120000Z_7100000Hz_IQ.wav", b""),
        ("HDSDR_20240101_120000Z_7100kHz_RF.wav", b""),
    ],
)
def test_receivers_state_their_frequency(spectrum, name, auxi):
    spectrum.save(name, wav(fmt(), chunk(b"auxi", auxi), chunk(b"data", DATA)))
    assert "at 8 kHz (80.0 ms), tuned to 7.1 MHz" in spectrum(name, "--length", 32).stdout


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (SOUND["plain"][:30], "cut-off 'fmt '"),
        (wav(fmt()), "no 'data' chunk"),
        (wav(fmt(), chunk(b"data", b"")), "too short"),
        (wav(chunk(b"data", DATA)), "no 'fmt ' chunk"),
        (wav(fmt(code=0x55), chunk(b"data", DATA)), "compressed"),
        (wav(fmt(frame=6), chunk(b"data", DATA)), "2 channels of 16 bits in 6 bytes"),
        (wav(fmt(channels=0), chunk(b"data", DATA)), "0 channels"),
        (wav(fmt(code=3), chunk(b"data", DATA)), "unknown type rf16"),
        (wav(fmt(), chunk(b"data", DATA), fmt(bits=8)), "two 'fmt ' chunks"),
        (DATA, "does not start with a WAV header"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals(spectrum, contents, cause):
    assert cause in spectrum.refusal(spectrum.save("a.wav", contents), "--length", 32)


def test_a_short_stretch_of_many_channels_is_all_that_is_read(spectrum):
    def read_by_children():
        return int(Path("/proc/self/io").read_text().split()[1])

    name = spectrum.save(
        "a.wav", wav(fmt(channels=4096), chunk(b"data", b"", UNKNOWN), length=UNKNOWN)
    )
    os.truncate(spectrum.folder / name, 2**30)
    before = read_by_children()
    spectrum(name, "--channel", "0", "--length", "64", "--rate", "1000", "--duration", "0.1")
    assert 64 * 8192 <= read_by_children() - before < 2**25
