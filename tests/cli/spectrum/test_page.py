import numpy as np
import pytest
from recordings import tones

# The waterfall's colour around a frequency and a time, as the most red in 5 by 5 pixels.
RED_AT = """([x, y]) => {
    const chart = Chart.getChart(document.querySelector('canvas'));
    const [left, top] = [chart.scales.x.getPixelForValue(x), chart.scales.y.getPixelForValue(y)];
    const {data} = chart.ctx.getImageData(left - 2, top - 2, 5, 5);
    return Math.max(...data.filter((_, index) => index % 4 === 0));
}"""
CHARTS = """() => Object.values(Chart.instances).map((chart) => ({
    x: chart.options.scales.x.title.text,
    y: chart.options.scales.y.title.text,
    points: chart.data.datasets[0].data,
}))"""


@pytest.mark.parametrize("width", [1200, 380])
def test_a_blip_of_one_row_and_bin_shows_where_it_is(spectrum, open_page, width):
    samples = tones(1500 * 2048)
    samples[1000 * 2048 : 1001 * 2048] += np.exp(-2j * np.pi * 0.25 * np.arange(2048))
    options = ["--length", 2048, "--rate", 204800, "--center", "100M", "--shift", "--db"]
    spectrum(spectrum.save("a.cf32", samples), *options, "--html", "a.html")
    page = open_page("a.html", width)

    waterfall, mean, spikes = page.evaluate(CHARTS)
    assert (waterfall["x"], waterfall["y"]) == ("Frequency, MHz", "Time, s")
    assert [(point["x"], point["y"]) for point in waterfall["points"]] == [
        pytest.approx((99_948_800, 10.005), rel=1e-9)
    ]
    assert max(mean["points"], key=lambda point: point["y"])["x"] == pytest.approx(
        99_948_850, abs=1
    )
    assert np.median([point["y"] for point in mean["points"]]) == pytest.approx(36.1, abs=0.2)
    assert "row 1000, bin 1536: 99.9488 MHz at 10 s" in spikes["points"][0]["text"]

    assert "1 signal; noise alone would give" in page.inner_text("main")
    ends = page.evaluate("Chart.getChart(document.querySelector('canvas')).data.datasets[1].data")
    assert [(end["x"], end["y"]) for end in ends[:2]] == [
        pytest.approx((99_948_800, time), rel=1e-9) for time in (10, 10.01)
    ]
    page.get_by_label("Mark signals").uncheck()
    assert page.evaluate(RED_AT, [99_948_800, 10.005]) > 240
    assert page.evaluate(RED_AT, [100_051_200, 10.005]) < 100


def test_names_stay_text_and_each_length_has_its_plots(spectrum, open_page):
    name = spectrum.save("<img src=x onerror=alert(1)>.cs8", bytes(20_001))
    spectrum(name, "--length", "64,1000", "--html", "a.html")
    page = open_page("a.html")
    assert page.inner_text("h1") == name
    assert "ends inside sample 10000" in page.inner_text("aside")
    assert "No spike passes" in page.inner_text("main")
    page.get_by_text("Length 1000").click()
    assert [chart["y"] for chart in page.evaluate(CHARTS)] == ["Row", "Power, dB"] * 2
