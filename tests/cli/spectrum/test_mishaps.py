"""Damaged samples, and runs that cannot finish."""

import fcntl
import os
import signal
import subprocess
import termios
import time

import numpy as np
import pytest
from recordings import assert_close, powers, tones

TONE = tones(100 * 1024, (0.125, 1))


@pytest.mark.parametrize("piped", [False, True])
def test_a_cut_off_last_sample(spectrum, piped):
    name = spectrum.save("a", TONE.tobytes() + b"cut")
    assert_close(spectrum.spectra(name, "--format", "cf32", piped=piped), powers(TONE, 1024))
    assert "ends inside sample 102400, which has 3 of its 8 bytes" in spectrum.last.stderr


def test_non_finite_samples_spoil_only_their_rows(spectrum, on_device):
    samples = TONE.copy()
    samples[3000] = complex(1, np.nan)
    samples[90_000] = -np.inf
    name = spectrum.save("a.cf32", samples)
    hits = spectrum.spikes(name, "--rate", 1000, "--spectra", "out.npy", *on_device)
    sound = [row for row in range(100) if row not in (2, 87)]
    assert [hit["row"] for hit in hits] == sound
    assert_close(np.load(spectrum.folder / "out.npy")[sound], powers(TONE, 1024)[sound])
    assert "2 samples are NaN or infinite: 3000 (at 3 s), 90000" in spectrum.last.stderr
    assert "2 rows, from row 2 on" in spectrum.last.stderr


@pytest.mark.parametrize("name", ["a.cu8", "a.cs16", "a.cf32"])
def test_silence_has_no_spikes(spectrum, on_device, name):
    assert spectrum.spikes(spectrum.save(name, bytes(65536)), *on_device) == []
    assert "warning" not in spectrum.last.stderr


@pytest.mark.parametrize("option", ["--spectra", "--spikes", "--html"])
def test_no_output_overwrites_the_input(spectrum, option):
    path = spectrum.folder / spectrum.save("a.cf32", TONE)
    os.symlink(path, spectrum.folder / "soft")
    os.link(path, spectrum.folder / "hard")
    for name in ["./a.cf32", "soft", "hard"]:
        assert "would overwrite the recording" in spectrum.refusal("a.cf32", option, name)
    with path.open("rb") as same:
        assert "would overwrite" in spectrum.refusal(
            "-", "--format", "cf32", option, path, stdin=same
        )
    with path.open("ab") as same:
        assert "would overwrite" in spectrum.refusal("a.cf32", option, "-", stdout=same)
    assert path.read_bytes() == TONE.tobytes()


def test_running_out_of_room_leaves_the_old_files(spectrum):
    spectrum.save("a.cf32", TONE)
    outputs = ["--spectra", "out.npy", "--spikes", "out.csv"]
    spectrum("a.cf32", *outputs[:2], "--length", 64)
    old = (spectrum.folder / "out.npy").read_bytes()
    done = spectrum("a.cf32", *outputs, status=1, prefix=["prlimit", "--fsize=100000"])
    assert "cannot write 'out.npy'" in done.stderr
    assert "No space left" in spectrum("a.cf32", *outputs[:3], "/dev/full", status=1).stderr
    assert sorted(os.listdir(spectrum.folder)) == ["a.cf32", "out.npy"]
    assert (spectrum.folder / "out.npy").read_bytes() == old


def unread_bytes(pipe):
    return int.from_bytes(fcntl.ioctl(pipe, termios.FIONREAD, bytes(4)), "little")


def start_on_a_live_pipe(gpudyno, *options):
    options = ["-", "--format", "cf32", "--device", "cpu", "--spectra", "out.npy", *options]
    process = gpudyno.start("spectrum", *options, stdin=subprocess.PIPE, text=False)
    process.stdin.write(TONE[:40_000].tobytes())
    process.stdin.flush()
    return process


@pytest.mark.parametrize("detector", ["local", "seti"])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_on_an_idle_pipe_keeps_every_finished_row(gpudyno, number, detector):
    earlier = np.ones((5, 1024), "f4")
    np.save(gpudyno.folder / "out.npy", earlier)
    outputs = ["--spikes", "-", "--signals", "out.csv", "--html", "out.html"]
    with start_on_a_live_pipe(gpudyno, *outputs, "--detector", detector) as process:
        process.stdout.readline()
        assert process.stdout.readline().startswith(b"1024,0,0,128,")
        while unread_bytes(process.stdin):
            time.sleep(0.01)
        process.send_signal(number)
        assert len(process.stdout.readlines()) == 38
        assert b"partial" in process.stderr.read()
        assert process.wait(30) == 130
    assert_close(np.load(gpudyno.folder / "out.npy"), powers(TONE[:40_000], 1024))
    assert np.array_equal(np.load(gpudyno.folder / "out.npy.earlier"), earlier)
    assert (gpudyno.folder / "out.csv").read_text().endswith(",39\n")
    assert "partial" in (gpudyno.folder / "out.html").read_text()


def test_ctrl_c_in_a_long_search_of_a_file_keeps_its_hits(gpudyno):
    (gpudyno.folder / "a.cf32").write_bytes(TONE.tobytes())
    options = ["--rate", 1024, "--chirp-range", 1e5, "--merge", "--device", "cpu"]
    outputs = ["--spikes", "-", "--signals", "out.csv"]
    with gpudyno.start("spectrum", "a.cf32", *options, *outputs) as process:
        process.stdout.readline()
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert "partial" in process.communicate(timeout=30)[1]
        assert process.returncode == 130
    assert (gpudyno.folder / "out.csv").read_text().splitlines()[1].split(",")[2] == "128"


def test_a_duration_ends_a_pipe_that_goes_on(gpudyno):
    with start_on_a_live_pipe(gpudyno, "--rate", 1024, "--duration", 39) as process:
        assert process.wait(30) == 0
    assert np.load(gpudyno.folder / "out.npy").shape == (39, 1024)
