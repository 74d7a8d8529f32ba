"""Reading, merging and showing saved results."""

import csv
import io
import itertools
import json

import pytest
from recorded import card, cases, judge, on_host, recorded, save, scale_speed, severities, spoil

TEXT = json.dumps(recorded(), indent=2)
NASTY = "=1+1</script><img src=x onerror=alert(1)>\x1b[2J\"'"


def altered(**fields):
    return json.dumps(recorded() | fields)


BAD_FILES = {
    "cut off after 9000 bytes": TEXT[:9000],
    "it is empty": "",
    "it is not JSON": "host,device\n",
    "not a gpudyno result: it has no schema": '{"benchmarks": []}',
    "not a gpudyno result: measurements": '{"schema": 1, "command": "compare"}',
    "schema is 2, newer": altered(schema=2),
    "not valid JSON: parse error at line 3": TEXT.replace('"0.1.0"', "oops", 1),
    "nests over 64": "[" * 100_000,
    "over 1000 keys": json.dumps(dict.fromkeys(map(str, range(100_000)))),
    "numbers is too large": '{"schema": 1e999}',
    "devices should be a list": altered(devices=7),
    "which is not listed": altered(devices=[]),
    "listed twice": altered(devices=recorded()["devices"] * 2),
    "should be positive": json.dumps(scale_speed(recorded(), "memory", -1)),
    "UTF-16": TEXT.encode("utf-16"),
}


@pytest.mark.parametrize("cause", BAD_FILES)
def test_a_bad_file_is_refused_with_its_cause(gpudyno, tmp_path, cause):
    text = BAD_FILES[cause]
    (tmp_path / "bad.json").write_bytes(text if isinstance(text, bytes) else text.encode())
    for command in ("report", "compare"):
        done = gpudyno(command, *save(gpudyno, recorded()), "bad.json", "--html", "page.html")
        assert (done.returncode, done.stdout) == (2, "")
        assert "'bad.json'" in done.stderr
        assert cause in done.stderr
    assert not (tmp_path / "page.html").exists()


@pytest.mark.parametrize(
    ("name", "cause"),
    [("none", "No such file"), (".", "Is a directory"), ("/dev/zero", "not JSON")],
)
def test_what_is_no_file_is_refused(gpudyno, name, cause):
    done = gpudyno("report", name)
    assert done.returncode == 2
    assert cause in done.stderr


def test_an_input_is_never_overwritten(gpudyno):
    (name,) = save(gpudyno, recorded())
    done = gpudyno("report", name, "--html", f"./{name}")
    assert done.returncode == 2
    assert "would overwrite" in done.stderr


def test_unknown_fields_and_a_windows_editor_change_nothing(gpudyno, tmp_path):
    result = recorded()
    for part in (result, card(result), card(result)["sensors"], *result["measurements"]):
        part["later"] = {"on": [1]}
    (tmp_path / "edited.json").write_text(json.dumps(result, indent=1), "utf-8-sig", newline="\r\n")
    assert gpudyno.result("report", "edited.json") == judge(gpudyno, recorded())


def test_a_run_and_a_burn_of_one_gpu_merge(gpudyno):
    merged = judge(gpudyno, recorded(), recorded("h100-burn"))
    assert [len(merged[part]) for part in ("hosts", "devices", "timelines", "findings")] == [
        1,
        2,
        2,
        0,
    ]
    assert cases(merged, "burn")
    assert cases(merged, "memory")


def test_a_later_run_does_not_hide_a_wrong_result(gpudyno):
    earlier = recorded() | {"started": "2020-01-01T00:00:00Z"}
    spoil(cases(earlier, "memory")[0], "wrong")
    merged = judge(gpudyno, recorded(), earlier)
    assert severities(merged) == {"wrong-result": "fault"}
    assert len(merged["measurements"]) == len(earlier["measurements"])


def test_tasks_that_each_saw_their_gpu_as_the_first_stay_apart(gpudyno):
    other = scale_speed(recorded(), "memory", 0.5)
    card(other)["uuid"] = "GPU-other"
    merged = judge(gpudyno, recorded(), other, options=["--expect", "cards=2"])
    assert [(one["id"], one["verdict"]) for one in merged["devices"][1:]] == [
        ("cuda:0", "pass"),
        ("cuda:1", "fail"),
    ]


def with_sweep(result, benchmark, variant="plain"):
    for power in range(10, 30, 4):
        seconds = 1e-6 + 2**power / 1e12
        result["measurements"].append(
            cases(result, "memory.read")[0]
            | {
                "benchmark": benchmark,
                "variant": variant,
                "params": {"bytes": 2**power},
                "bytes": 2**power,
                "headline": False,
                "limit": None,
            }
            | {"seconds": {"median": seconds, "low": seconds, "high": seconds, "samples": 6}}
        )
    result.setdefault("sweeps", []).append(benchmark)
    return result


@pytest.mark.parametrize("width", [1200, 360])
def test_the_page_shows_everything_in_order(gpudyno, open_page, width):
    result = with_sweep(scale_speed(recorded(), "memory", 0.8), "memory.cache")
    judge(gpudyno, result, recorded("h100-burn"), options=["--html", "page.html"])
    page = open_page("page.html", width)
    text = page.inner_text("main")
    parts = (
        "Verdict: fail",
        "slow-memory",
        "Rated f32",
        "Shares of the limit",
        "Roofline",
        "bandwidth against size",
        "max ULP",
        "1024 threads",
        "sustained",
        "Temperature",
    )
    at = 0
    for part in parts:
        at = text.index(part, at)
    assert (
        page.evaluate("Object.keys(Chart.instances).length") == page.locator("canvas").count() >= 8
    )


def test_a_new_group_gets_a_table_and_a_plot(gpudyno, open_page):
    judge(gpudyno, with_sweep(recorded(), "novel.probe"), options=["--html", "page.html"])
    page = open_page("page.html")
    assert page.locator("tr", has_text="novel.probe").count() == 5
    assert page.locator("figcaption", has_text="novel.probe").count() == 1


def test_a_result_with_only_the_basic_fields_is_judged_alike(gpudyno):
    bare = recorded()
    for one in bare["measurements"]:
        del one["metric"]
        one["bytes"] = one["bytes"] or 4096
        one["params"] = {
            name: float(value) if isinstance(value, int) else value
            for name, value in one["params"].items()
        }
    full, read = judge(gpudyno, recorded()), judge(gpudyno, bare)
    assert read["verdict"] == "pass"
    assert str([one["params"] for one in cases(read, "")]) == str(
        [one["params"] for one in cases(full, "")]
    )
    for prefix in ("arithmetic", "gemm", "memory"):
        for ours, theirs in zip(cases(full, prefix), cases(read, prefix), strict=True):
            assert (ours["metric"], str(ours["params"])) == (
                theirs["metric"],
                str(theirs["params"]),
            )


def test_a_fleets_table_counts_each_gpu_once_a_row(gpudyno):
    hosts = [on_host(recorded(), f"n{number}") for number in range(5)]
    shown = " ".join(gpudyno("report", *save(gpudyno, *hosts)).stdout.split())
    assert "spectrum.spectra fused 5 " in shown
    assert "spectrum.spectra cufft 5 " in shown


def test_a_fleets_page_opens_with_what_is_wrong(gpudyno, open_page):
    hosts = [on_host(recorded(), f"n{number}") for number in range(30)]
    scale_speed(hosts[21], "memory", 0.5)
    judge(gpudyno, *hosts, options=["--html", "page.html"])
    headings = open_page("page.html", 360).locator("h2").all_inner_texts()
    assert headings[2].startswith("n21 cuda:0")


@pytest.mark.parametrize("command", ["report", "compare"])
def test_names_stay_text(gpudyno, tmp_path, open_page, command):
    result = with_sweep(on_host(recorded(), NASTY), NASTY, NASTY)
    card(result)["name"] = NASTY
    cases(result, "memory")[0].update(status="wrong", variant=NASTY, reason=NASTY)
    names = save(gpudyno, result, result)
    done = gpudyno(command, *names, "--html", "page.html", "--csv", "rows.csv")
    assert "\x1b" not in done.stdout + done.stderr
    shown = NASTY.replace("\x1b", "?")
    assert shown in done.stdout
    page = open_page("page.html")
    assert shown in page.inner_text("main")
    assert page.locator("img").count() == 0
    rows = list(csv.reader(io.StringIO((tmp_path / "rows.csv").read_text())))
    assert {len(row) for row in rows} == {len(rows[0])}
    assert {cell for row in rows for cell in row if cell.startswith(("=", "'"))} == {"'" + shown}


def test_labels_on_a_logarithmic_axis_do_not_overlap(gpudyno, open_page):
    gpudyno("report", *save(gpudyno, recorded()), "--html", "page.html")
    page = open_page("page.html")
    page.evaluate("""document.querySelector('main').append(page.plot({
        x: {}, y: {scale: 'log10'}, series: [{points: [{x: 1, y: 1.4}, {x: 2, y: 33}]}]}))""")
    heights = page.evaluate("""() => {
        const axis = Object.values(Chart.instances).at(-1).scales.y;
        return axis.ticks.map((tick) => axis.getPixelForValue(tick.value));
    }""")
    assert len(heights) >= 4
    assert min(abs(a - b) for a, b in itertools.pairwise(heights)) > 14
