import contextlib
import io
import json
import os
import pty
import re
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from recordings import assert_close, powers, tones

TWO_TONES = tones(8192, (0.125, 2), (-0.25, 1))
TUNED = ["--rate", "8.192k", "--center", "100 MHz"]


@pytest.fixture
def recording(spectrum):
    return spectrum.save("a.cf32", TWO_TONES)


def test_hits_have_units_only_with_a_rate(spectrum, recording):
    assert list(spectrum.spikes(recording)[0]) == ["length", "chirp", "row", "bin", "power"]
    row = powers(TWO_TONES, 1024)[1]
    assert spectrum.spikes(recording, *TUNED, "--spikes-per-row", 3, "--detector", "seti")[2:4] == [
        {"length": 1024, "chirp": 0, "row": 1, "bin": index, "frequency_hz": hz, "time_s": 0.125}
        | {"power": pytest.approx(row[index] / row.mean(), rel=1e-5)}
        for index, hz in [(128, 100_001_024), (768, 99_997_952)]
    ]


def test_json_lines_hold_the_same(spectrum, recording):
    spectrum(recording, *TUNED, "--spikes", "{host}.jsonl")
    lines = (spectrum.folder / f"{socket.gethostname()}.jsonl").read_text().splitlines()
    assert [json.loads(line) for line in lines] == spectrum.spikes(recording, *TUNED)


def test_a_tsv_file_has_tabs(spectrum, recording):
    for name in ("a.csv", "a.TSV"):
        spectrum(recording, "--spikes", name, "--device", "CPU")
    with_commas = (spectrum.folder / "a.csv").read_text()
    assert (spectrum.folder / "a.TSV").read_text() == with_commas.replace(",", "\t")


@pytest.mark.parametrize("more", [[], ["--chirp", 1, "--rate", "1M"]])
def test_an_overlap_may_be_a_share_of_each_length(spectrum, recording, more):
    hits = spectrum.spikes(recording, "--length", "100,256", "--overlap", "29%", *more)
    assert hits == [
        *spectrum.spikes(recording, "--length", 100, "--overlap", 29, *more),
        *spectrum.spikes(recording, "--length", 256, "--overlap", 74, *more),
    ]
    assert "overlap 50%" in spectrum(recording, "--overlap", 0.5).stdout


def test_hits_come_by_length_and_row_however_they_were_read(spectrum, on_device):
    name = spectrum.save("a.cf32", tones(1 << 19, (0.125, 2)))
    options = ["--format", "cf32", "--length", "4096,256", "--length", 4096, *on_device]
    hits = spectrum.spikes(name, *options)
    order = [(length, row) for length in [256, 4096] for row in range((1 << 19) // length)]
    assert [(hit["length"], hit["row"]) for hit in hits] == order
    assert spectrum.spikes(name, *options, piped=True) == hits


@pytest.mark.parametrize(
    ("options", "bins"),
    [
        (["--exclude", "1024:1024"], {768}),
        (["--exclude", "-3k:10"], {128}),
        (["--exclude", "-3k:-2k", "--exclude", "1k:2k"], set()),
        (["--center", "1M", "--exclude", "1.001M:1.002M"], {768}),
    ],
)
def test_excluded_bands(spectrum, recording, options, bins):
    assert {hit["bin"] for hit in spectrum.spikes(recording, "--rate", 8192, *options)} == bins
    assert "warning" not in spectrum.last.stderr


def test_a_band_outside_the_recording_is_pointed_out(spectrum, recording):
    warning = spectrum(recording, *TUNED, "--exclude", "1k:2k").stderr
    assert "holds no bin" in warning
    assert "from 99995904 to 100004088 Hz" in warning


@pytest.mark.parametrize("piped", [False, True])
def test_start_and_duration(spectrum, recording, piped):
    options = ["--format", "cf32", "--rate", 1000, "--start", 1.5, "--duration", "3100ms"]
    found = spectrum.spectra(recording, *options, piped=piped)
    assert_close(found, powers(TWO_TONES[1500:4600], 1024))
    hits = spectrum.spikes(recording, *options, piped=piped)
    assert {hit["time_s"] for hit in hits if hit["row"] == 1} == {2.524}


@pytest.mark.parametrize("piped", [False, True])
def test_spectra_on_standard_output(spectrum, recording, piped):
    done = spectrum(recording, "--format", "cf32", "--spectra", "-", text=False, piped=piped)
    assert_close(np.load(io.BytesIO(done.stdout)), powers(TWO_TONES, 1024))
    assert len(done.stdout) == 128 + 4 * 8192


def test_the_example_shows_its_beacon(spectrum):
    script = Path(__file__).parents[3] / "examples/spectrum/make_recording.py"
    subprocess.run([sys.executable, script], cwd=spectrum.folder, check=True)
    summary = spectrum.program("spectrum", "example.sigmf-meta").stdout
    assert "SigMF, cs8, 384,000 samples at 48 kHz (8.00 s), tuned to 145.8 MHz" in summary
    assert summary.split("time, s\n")[1].split()[3:5] == ["896", "145794000"]
    assert summary.index("signals; noise alone") < summary.index("Strongest spikes")


def test_progress_shows_on_a_terminal(spectrum, recording):
    screen, terminal = pty.openpty()
    spectrum(recording, stderr=terminal)
    os.close(terminal)
    with open(screen, "rb", buffering=0) as shown, contextlib.suppress(OSError):
        drawn = shown.read(9999).decode()
    assert re.search(r"\d% [\d.]+ k?samples", drawn)
    assert drawn.endswith("\r\x1b[K")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--length 0", "--length must be from 2"),
        ("--length 1k", "--length takes whole numbers"),
        ("--length 64,16384", "one row needs 16384"),
        ("--length 64,128 --spectra a.npy", "needs {length}"),
        ("--length 64,128 --spikes {length}.csv", "--spikes holds every length in one file"),
        ("--overlap 1024", "below the length"),
        ("--overlap 100%", "a share under 100%"),
        ("--overlap 1.5", "--overlap takes samples"),
        ("--integrate 2.5", "--integrate takes a whole number, not '2.5'"),
        ("--threshold 3dB", "--threshold takes a finite number, not '3dB'"),
        ("--duration 2M", "--duration takes a time"),
        ("--integrate 9", "one row needs 9216"),
        ("--integrate -1", "--integrate takes a whole number, not '-1'"),
        ("--spikes-per-row 65", "from 1 to 64"),
        ("--threshold nan", "finite"),
        ("--window hanning", "one of none, hann"),
        ("--format cs12", "unknown type"),
        ("--rate 2,4M", "--rate takes a frequency"),
        ("--rate 0", "above 0"),
        ("--start 1", "needs the sample rate"),
        ("--start 9 --rate 1k", "past the end of the recording, which lasts 8.192 s"),
        ("--exclude 1:2", "needs the sample rate"),
        ("--exclude 2:1", "the lower frequency first"),
        ("--swap-iq --format rf32", "needs complex samples"),
        ("--device gpu", "not a device"),
        ("--spikes no/such/folder.csv", "cannot write"),
        ("--spikes - --spectra -", "only one output"),
        ("--spikes x --html ./x", "another output"),
    ],
)
def test_bad_usage(spectrum, recording, options, cause):
    assert cause in spectrum.refusal(recording, *options.split())


def test_a_missing_gpu_is_not_replaced_by_the_cpu(spectrum, recording):
    assert "there is no cuda:99" in spectrum(recording, "--device", "cuda:99", status=3).stderr
    uuid = "12345678-1234-1234-1234-123456789ABC"
    assert "no GPU with the UUID" in spectrum(recording, "--device", uuid, status=3).stderr
