"""Both ways against the astronomers' own packages, and on the real samples that they bring."""

from pathlib import Path

import numpy as np
import pytest
from observatory import (
    BIN,
    ROW,
    TOP,
    Sky,
    assert_lines,
    band_spectra,
    guppi_blocks,
    read_filterbank,
    voltages,
)

pytestmark = pytest.mark.filterwarnings("ignore")
need = pytest.importorskip


def test_a_real_puppi_recording_reads_as_in_baseband(spectrum):
    guppi, samples = need("baseband.guppi"), need("baseband.data")
    with guppi.open(samples.SAMPLE_PUPPI, "rs") as stream:
        start = stream.start_time.mjd
        # Its stream is read frame by frame, since this file's overlaps do not repeat each other.
        parts = [stream.seek(960 * i) * 0 + stream.read(960) for i in range(4)]
    spectrum(samples.SAMPLE_PUPPI, "--length", 64, "--spectra", "a.fil")
    header, rows = read_filterbank(spectrum.folder / "a.fil")
    expected = band_spectra(np.concatenate(parts).transpose(2, 0, 1).astype(complex), 64)
    np.testing.assert_allclose(rows[:60], expected, rtol=1e-3, atol=1)
    assert header["tstart"] == pytest.approx(start, abs=1e-9)
    assert header["source_name"] == "J1810+1744"
    for cut_short in (samples.SAMPLE_BLC, samples.SAMPLE_VEGAS):
        assert "holds no whole block" in spectrum.refusal(cut_short)


@pytest.mark.parametrize(("bits", "antennas", "ascending"), [(8, 1, True), (4, 2, False)])
def test_a_tone_in_setigens_raw_is_found_where_it_was_put(drift, bits, antennas, ascending):
    voltage = need("setigen").voltage
    common = {"sample_rate": 65536, "fch1": 6e9, "ascending": ascending, "num_pols": 2, "seed": 1}
    source = (
        voltage.MultiAntennaArray(antennas, delays=[0, 0], **common)
        if antennas > 1
        else voltage.Antenna(**common)
    )
    hertz = 6e9 + (1 if ascending else -1) * 9000
    for stream in [s for one in getattr(source, "antennas", [source]) for s in one.streams]:
        stream.add_noise(0, 1)
        stream.add_constant_signal(f_start=hertz, drift_rate=-2, level=0.04)
    backend = voltage.RawVoltageBackend(
        source,
        voltage.RealQuantizer(target_fwhm=32, num_bits=8),
        voltage.PolyphaseFilterbank(num_taps=8, num_branches=16),
        voltage.ComplexQuantizer(target_fwhm=32 if bits == 8 else 5, num_bits=bits),
        start_chan=1,
        num_chans=3,
        block_size=antennas * 3 * 8192 * bits // 2,
        blocks_per_file=3,
        num_subblocks=1,
    )
    backend.record(
        str(drift.folder / "a"),
        num_blocks=5,
        length_mode="num_blocks",
        header_dict={},
        load_template=False,
        verbose=False,
    )
    assert_lines(drift.signals("a.0000.raw"), [(hertz, -2)], drift=0.3)
    assert "40 rows" in drift.last.stderr
    assert "warning" not in drift.last.stderr


def test_a_real_filterbank_converts_as_blimpy_reads_it(spectrum):
    blimpy, sample = need("blimpy"), Path(need("setigen").__file__).parent / "assets/sample.fil"
    theirs = blimpy.Waterfall(str(sample))
    theirs.write_to_hdf5(str(spectrum.folder / "theirs.h5"))
    for source, target in [(sample, "a.h5"), ("theirs.h5", "b.fil")]:
        spectrum(source, "--spectra", target)
        ours = blimpy.Waterfall(str(spectrum.folder / target))
        assert (ours.data == theirs.data).all()
        for key in ("fch1", "foff", "tsamp", "tstart", "source_name", "telescope_id"):
            assert ours.header[key] == theirs.header[key]
        for key in ("src_raj", "src_dej"):
            assert ours.header[key].deg == pytest.approx(theirs.header[key].deg)


def save_hdf5(path, rows, attributes=(), **storage):
    with need("h5py").File(path, "w") as file:
        file.attrs["CLASS"], file.attrs["VERSION"] = np.bytes_("FILTERBANK"), "1.0"
        data = file.create_dataset("data", data=rows[:, None], **storage)
        data.attrs.update({"fch1": TOP / 1e6, "foff": -BIN / 1e6, "tsamp": ROW, "tstart": 6e4})
        data.attrs.update(
            {"source_name": np.bytes_("FIXED"), "nchans": rows.shape[1]} | dict(attributes)
        )
    return path.name


@pytest.mark.parametrize("chunks", [(1, 1, 4096), (1, 1, 5003), (3, 1, 700)])
@pytest.mark.parametrize("packing", ["lz4", "zstd", "none", "gzip", None])
def test_hdf5_needs_no_plugin(spectrum, chunks, packing):
    rows = Sky(12288, 5).powers.astype("f4")
    storage = {"gzip": {"compression": "gzip", "shuffle": True}, None: {}}.get(packing)
    storage = dict(need("hdf5plugin").Bitshuffle(cname=packing)) if storage is None else storage
    name = save_hdf5(spectrum.folder / "a.h5", rows, {"nfpc": 1024}, chunks=chunks, **storage)
    assert (spectrum.spectra(name, env={"HDF5_PLUGIN_PATH": "/nowhere"}) == rows).all()
    assert "source FIXED" in spectrum.last.stdout
    assert (spectrum.spectra(name, "--channel", 4) == rows[:, 4096:5120]).all()


@pytest.mark.parametrize("kind", ["<f4", ">f4", "<f8", "u1"])
def test_hdf5_of_any_number(spectrum, kind):
    rows = (Sky(100, 5).powers * 100).astype(kind)
    assert (spectrum.spectra(save_hdf5(spectrum.folder / "a.h5", rows)) == rows.astype("f4")).all()


def test_bad_hdf5_is_refused(spectrum):
    h5py, plugin, path = need("h5py"), need("hdf5plugin"), spectrum.folder / "a.h5"
    rows = Sky(4096, 4).powers.astype("f4")
    assert "unknown filter 32000 ('lzf')" in spectrum.refusal(
        save_hdf5(path, rows, compression="lzf")
    )
    assert "says nchans = 7" in spectrum.refusal(save_hdf5(path, rows, {"nchans": 7}))
    assert "no number foff" in spectrum.refusal(save_hdf5(path, rows, {"foff": "wide"}))
    for chunks in [(1, 1, 4096), (2, 1, 4096)]:
        save_hdf5(path, rows, chunks=chunks, **plugin.Bitshuffle())
        with h5py.File(path) as file:
            place = file["data"].id.get_chunk_info(1).byte_offset
        whole = path.read_bytes()
        spectrum.save("a.h5", whole[: place + 12] + b"\0\0\0\7" + whole[place + 16 :])
        assert "damaged data" in spectrum.refusal("a.h5")
    assert "cut short" in spectrum.refusal(spectrum.save("a.h5", whole[:-1000]))
    save_hdf5(spectrum.folder / "other.h5", rows)
    with h5py.File(path, "w") as file:
        file["data"] = h5py.ExternalLink("other.h5", "data")
    assert "link" in spectrum.refusal("a.h5")
    with h5py.File(path, "w") as file:
        file["other"] = rows
    assert "without the dataset 'data'" in spectrum.refusal("a.h5")


def test_setigens_injections_come_back_with_their_snr(drift):
    setigen = need("setigen")
    frame = setigen.Frame(fchans=8192, tchans=16, df=BIN, dt=ROW, fch1=TOP, seed=1)
    frame.add_noise(x_mean=10, noise_type="chi2")
    lines = [
        (frame.get_frequency(900 + 900 * i), rate)
        for i, rate in enumerate(np.linspace(-3.9, 3.9, 8))
    ]
    for hertz, rate in lines:
        frame.add_constant_signal(hertz, rate, frame.get_intensity(20), 2 * BIN, "gaussian")
    frame.save_h5(str(drift.folder / "a.h5"))
    signals = drift.signals("a.h5")
    assert_lines(signals, lines)
    assert all(16 < one["snr"] < 28 for one in signals)


def test_turbo_setis_event_search_reads_our_lists(drift):
    events = need("turbo_seti.find_event.find_event")
    names = []
    for place, letter in enumerate("ABACAD"):
        sky = Sky(start=320.0 * place, seed=place).add(6000, 0.05, 40)
        sky = sky.add(3000, -0.12, 40) if letter == "A" else sky
        names.append(drift.save(f"{place}.fil", sky.file(source_name=letter)))
    drift(*names, "--dat", "{name}.dat")
    table = events.find_events(
        [str(drift.folder / f"{i}.dat") for i in range(6)], filter_threshold=3
    )
    assert set(table["Source"]) == {"A"}
    assert len(set(table["Hit_ID"])) == 1
    assert list(table["DriftRate"]) == pytest.approx([-0.12] * len(table), abs=0.01)


def test_blimpy_reads_the_products_of_raw(spectrum):
    blimpy, samples = need("blimpy"), voltages(4, 4096)
    spectrum(
        spectrum.save("a.0000.raw", b"".join(guppi_blocks(samples))),
        "--length",
        256,
        "--spectra",
        "a.h5",
    )
    ours = blimpy.Waterfall(str(spectrum.folder / "a.h5"))
    np.testing.assert_allclose(ours.data[:, 0], band_spectra(samples, 256), rtol=1e-3, atol=1)
    assert ours.header["nfpc"] == 256
    assert ours.header["src_dej"].deg == -0.5
