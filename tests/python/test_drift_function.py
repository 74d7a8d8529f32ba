import numpy as np
import pytest
from module import gpudyno, noise, tone


def rows_with_a_line():
    rows = np.random.default_rng(1).gamma(100, 1, (16, 1024))
    rows[np.arange(16), 300 + np.arange(16)] += 100
    return rows


def test_rows_of_powers():
    (signal,) = gpudyno.drift(rows_with_a_line(), first_hz=1e9, bin_hz=-2, row_s=20, max_drift=0.5)
    assert signal["drift_hz_s"] == pytest.approx(-0.1, abs=0.005)
    assert signal["frequency_hz"] == pytest.approx(1e9 - 600, abs=2)
    assert signal["snr"] == pytest.approx(40, rel=0.15)


def test_samples_as_an_array_and_as_files(tmp_path):
    quiet = noise(2**15)
    samples = quiet + 0.2 * tone(2**15, 0.1, 2 / 1000**2)
    (signal,) = gpudyno.drift(samples, sample_rate=1000, center=5e6)
    assert [signal["frequency_hz"] - 5e6, signal["drift_hz_s"]] == pytest.approx([100, 2], rel=0.04)
    samples.tofile(tmp_path / "-on.cf32")
    quiet.tofile(tmp_path / "off.cf32")
    with pytest.warns(RuntimeWarning, match="start time"):
        events = gpudyno.drift(
            tmp_path / "-on.cf32", tmp_path / "off.cf32", sample_rate=1000, cadence="AB"
        )
    assert events["snr"] == signal["snr"]
    assert len(gpudyno.drift([tmp_path / "off.cf32"], sample_rate=1000)) == 0


def test_errors_name_their_cause():
    with pytest.raises(ValueError, match="bin_hz and row_s"):
        gpudyno.drift(rows_with_a_line())
    with pytest.raises(ValueError, match="missing.fil"):
        gpudyno.drift("missing.fil")
