import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.signal
from module import ROOT, assert_close, gpudyno, noise, powers, tone


@pytest.mark.parametrize("length", [8, 100, 1024])
def test_spectra_are_numpys(length):
    samples = noise(5000)
    found = gpudyno.spectra(samples, length)
    assert found.dtype == np.float32
    assert_close(found, powers(samples, length))


def test_options_mean_what_scipys_do():
    samples = noise(3000).real
    *_, expected = scipy.signal.spectrogram(samples, 48e3, "hann", 256, 64, detrend=False)
    found = gpudyno.spectra(
        samples, 256, window="hann", overlap=64, scale="density", sample_rate=48e3
    )
    assert_close(found, expected.T)


@pytest.mark.parametrize(("kind", "middle"), [("u1", 127.5), ("i1", 0), ("<i2", 0), (">i2", 0)])
def test_pairs_of_integers_are_complex(kind, middle):
    pairs = np.random.default_rng(2).integers(0, 100, (512, 2)).astype(kind)
    assert_close(gpudyno.spectra(pairs, 64), powers((pairs - middle) @ [1, 1j], 64))


def test_any_layout_gives_the_same():
    samples = noise(2048)
    unaligned = np.frombuffer(b"x" + samples.tobytes(), np.complex64, offset=1)
    read_only = np.frombuffer(samples.tobytes(), np.complex64)
    for same in [np.repeat(samples, 2)[::2], samples.astype(np.complex128), unaligned, read_only]:
        assert np.array_equal(gpudyno.spectra(same), gpudyno.spectra(samples))


def test_spikes_are_the_planted_tones():
    samples = noise(4096) + tone(4096, 100 / 1024) + 2 * tone(4096, 300 / 1024)
    hits = gpudyno.spikes(samples, spikes_per_row=2)
    assert hits[["row", "bin"]].tolist() == [(row, bin) for row in range(4) for bin in (300, 100)]
    assert set(gpudyno.spikes(samples, exclude=[(290, 310)])["bin"]) == {100}
    assert len(gpudyno.spikes(samples, threshold=1e5)) == 0
    assert set(gpudyno.spikes(samples)["bin"]) == {100, 300}
    assert set(gpudyno.spikes(samples, detector="seti")["bin"]) == {300}
    with pytest.warns(RuntimeWarning, match="dropped 4 weaker"):
        assert set(gpudyno.spikes(samples, spikes_per_row=1)["bin"]) == {300}


def test_a_drifting_tone_is_found_at_its_rate():
    samples = noise(2**14) + tone(2**14, 0.25, drift=2 / 4096**2)
    hits = gpudyno.spikes(samples, 4096, sample_rate=4096, chirp_range=4, chirp_step=0.5)
    best = hits[hits["power"].argmax()]
    assert (best["bin"], best["chirp"]) == (1025 + 2 * best["row"], 2)


def test_a_pulse_train_is_found_at_its_period():
    count = 64 * 1024
    on = np.arange(count) // 64 % 10 == 0
    hits = gpudyno.pulses(noise(count) + on * tone(count, 7 / 64), 64)
    best = hits[hits["score"].argmax()]
    assert (best["bin"], round(best["period_rows"])) == (7, 10)


def test_a_spoiled_row_warns():
    samples = noise(4096) + tone(4096, 0.25)
    samples[1500] = np.nan
    with pytest.warns(RuntimeWarning, match="1 rows hold a NaN"):
        assert gpudyno.spikes(samples)["row"].tolist() == [0, 2, 3]


def test_a_search_that_cannot_find_what_is_asked_warns():
    with pytest.warns(RuntimeWarning, match="at length 16 no spike can pass the threshold, 22"):
        gpudyno.spikes(tone(64, 0.25), 16, detector="seti")
    with pytest.warns(RuntimeWarning, match="only one rate is tried"):
        gpudyno.spikes(noise(1024), sample_rate=1e6, chirp_range=1)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda x: gpudyno.spectra([1, 2]), TypeError, "not list"),
        (lambda x: gpudyno.spectra(np.zeros(2000, int)), TypeError, "int64"),
        (lambda x: gpudyno.spectra(x.reshape(4, -1)), ValueError, r"\(4, 512\)"),
        (lambda x: gpudyno.spectra(x[:100]), ValueError, "needs 1024 samples"),
        (lambda x: gpudyno.spectra(x, -1), ValueError, "length"),
        (lambda x: gpudyno.spectra(x, 64, overlap=64), ValueError, "overlap"),
        (lambda x: gpudyno.spectra(x, window="han"), ValueError, "choose from none, hann"),
        (lambda x: gpudyno.spectra(x, device="cuda:99"), RuntimeError, "."),
        (lambda x: gpudyno.spikes(x, chirp=1), ValueError, "sample_rate"),
        (lambda x: gpudyno.spikes(x, windw="hann"), TypeError, "windw"),
        (lambda x: gpudyno.pulses(x, 8, segment=4), ValueError, "32"),
        (lambda x: gpudyno.pulses(x), ValueError, "at least 32 rows.* there are 2; lower length$"),
        (lambda x: gpudyno.pulses(x, 32, segment=65), ValueError, "65 rows.* 64; .* or segment"),
        (lambda x: gpudyno.spectra(x, device=0), TypeError, "'cuda:0', not 0"),
        (lambda x: gpudyno.spectra(x, window=np.hanning(1024)), TypeError, "window is a name"),
        (lambda x: gpudyno.spectra(x, overlap=0.5), TypeError, "overlap is a whole number"),
        (lambda x: gpudyno.spikes(x, exclude=(1, 3)), TypeError, "exclude lists pairs"),
        (lambda x: gpudyno.spikes(x, chirp=1, sample_rate=None), ValueError, "sample_rate"),
        (lambda x: gpudyno.run(device=0), TypeError, "'cuda:0', not 0"),
        (lambda x: gpudyno.upload(x, x), ValueError, "one array in each place"),
        (lambda x: gpudyno.run("--help"), ValueError, "no group or benchmark"),
        (lambda x: gpudyno.run(device="cuda:99"), RuntimeError, "cuda:99"),
        (lambda x: gpudyno.load(ROOT / "README.md"), ValueError, "not JSON"),
    ],
)
def test_mistakes_raise_ordinary_exceptions(call, error, words):
    with pytest.raises(error, match=words):
        call(noise(2048))


def test_threads_do_not_share_a_plan():
    inputs = [noise(2**16, seed) for seed in range(16)]
    with ThreadPoolExecutor(4) as pool:
        for samples, found in zip(inputs, pool.map(gpudyno.spectra, inputs), strict=True):
            assert_close(found, powers(samples, 1024))


def test_another_thread_runs_and_can_interrupt_a_long_sweep():
    def interrupt():
        time.sleep(0.5)
        signal.raise_signal(signal.SIGINT)

    # A job that a shell started in the background ignores SIGINT.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    samples = noise(2**20)
    threading.Thread(target=interrupt).start()
    with pytest.raises(KeyboardInterrupt):
        gpudyno.spikes(samples, 2**17, sample_rate=1e4, chirp_range=500)


def test_results_are_plain_data():
    result = gpudyno.run("arithmetic.fma", device="cpu", quick=True)
    assert [one["params"]["type"] for one in result["measurements"]] == ["f32", "f64"]
    saved = gpudyno.load(ROOT / "examples/results/h200.json")
    assert saved["devices"][-1]["name"] == "NVIDIA H200"
