import copy

import pytest
from recorded import (
    CARD,
    card,
    cases,
    judge,
    on_host,
    recorded,
    save,
    scale_speed,
    spoil,
    with_cards,
)

GATE = ("--fail-below", "0.95")


def compared(gpudyno, *results, options=GATE, status=0):
    return gpudyno.result("compare", *save(gpudyno, *results), *options, status=status)


def pair(comparison, benchmark):
    return next(
        one
        for one in comparison["comparisons"]
        if (one["benchmark"], one["baseline"]["device"]) == (benchmark, CARD)
    )


def test_a_result_ties_with_itself(gpudyno):
    pairs = compared(gpudyno, recorded(), recorded())["comparisons"]
    assert [one["outcome"] for one in pairs] == ["tie"] * len(recorded()["measurements"])


@pytest.mark.parametrize(
    ("factor", "outcome", "status"),
    [(1.03, "faster", 0), (0.995, "tie", 0), (0.97, "slower", 0), (0.93, "slower", 1)],
)
def test_ratios_and_the_gate(gpudyno, factor, outcome, status):
    after = scale_speed(recorded(), "memory.read", factor)
    one = pair(compared(gpudyno, recorded(), after, status=status), "memory.read")
    assert (one["outcome"], one["regression"]) == (outcome, status == 1)
    assert one["ratio"]["low"] < one["ratio"]["median"] == pytest.approx(factor)
    assert one["ratio"]["high"] > factor
    compared(gpudyno, recorded(), after, options=())
    in_percent = compared(
        gpudyno, recorded(), after, options=("--fail-below", "95%"), status=status
    )
    assert in_percent["fail_below"] == 0.95


@pytest.mark.parametrize(
    ("name", "factor", "noise", "status"),
    [
        ("memory.read", 1, 0.3, 0),
        ("memory.read", 0.99, 0.3, 0),
        ("memory.read", 1.05, 0.3, 0),
        ("memory.read", 0.96, 0.3, 3),
        ("memory.read", 0.93, 0.3, 3),
        ("gemm", 0.97, 0, 0),
        ("gemm", 0.93, 0, 3),
    ],
)
def test_a_tie_passes_the_gate_unless_it_may_be_under_it(gpudyno, name, factor, noise, status):
    before = recorded()
    if name == "gemm":
        cases(before, "powerspectrum")[0]["benchmark"] = "gemm.other"
    after = scale_speed(copy.deepcopy(before), name, factor)
    for one in cases(after, name):
        one["seconds"]["low"] *= 1 - noise
        one["seconds"]["high"] *= 1 + noise
    pairs = compared(gpudyno, before, after, status=status)["comparisons"]
    assert {(one["outcome"], one["regression"]) for one in pairs} == {("tie", False)}


def test_a_result_that_fails_or_is_incomplete_does_not_pass_the_gate(gpudyno):
    failing = recorded()
    card(failing)["sensors"]["new_uncorrected_errors"] = 1
    for after, status, cause in [
        (failing, 1, "ecc-uncorrected"),
        (recorded() | {"complete": False}, 3, "incomplete"),
        (recorded() | {"criteria": {"cards": 2}}, 1, "missing-cards"),
    ]:
        done = gpudyno("compare", *save(gpudyno, recorded(), after), *GATE)
        assert done.returncode == status
        assert cause in done.stdout
        compared(gpudyno, after, recorded())
        compared(gpudyno, recorded(), after, options=())
    compared(gpudyno, recorded(), failing | {"criteria": {"accepted": ["ecc-uncorrected"]}})


def test_a_slower_figure_of_other_work_is_named_and_inconclusive(gpudyno):
    after = scale_speed(recorded(), "memory.read", 0.93)
    cases(after, "memory.read")[0]["params"]["bytes"] = 2**28
    one = pair(compared(gpudyno, recorded(), after, status=3), "memory.read")
    assert (one["work_differed"], one["regression"]) == (True, False)
    shown = " ".join(gpudyno("compare", "0.json", "1.json").stdout.split())
    assert "memory.read ran 'vector, 256 MiB' against 'vector, 2 GiB'" in shown
    gated = " ".join(gpudyno("compare", "0.json", "1.json", *GATE).stdout.split())
    assert "runs at 0.930× the baseline, but as another case" in gated
    assert "Inconclusive: 1 figure may be below 0.95×" in gated
    compared(gpudyno, recorded(), after, options=())
    compared(gpudyno, after, recorded())
    compared(gpudyno, recorded(), scale_speed(after, "memory.copy", 0.5), status=1)


def test_what_broke_is_a_regression(gpudyno):
    after = recorded()
    spoil(cases(after, "memory.read")[0], "wrong")
    assert (
        pair(compared(gpudyno, recorded(), after, status=1), "memory.read")["outcome"] == "broken"
    )


def test_a_wrong_answer_fails_the_gate_whatever_the_baseline_holds(gpudyno):
    after = recorded()
    after["measurements"].append(cases(after, "memory.read")[0] | {"benchmark": "memory.scale"})
    spoil(after["measurements"][-1], "wrong")
    compared(gpudyno, after, after, status=1)
    compared(gpudyno, after, recorded())
    compared(gpudyno, recorded(), after, status=1)
    done = gpudyno("compare", "0.json", "1.json")
    assert done.returncode == 0
    assert "is WRONG: element 7 is off" in " ".join(done.stdout.split())


@pytest.mark.parametrize("sign", [{"other_processes": 1}, {"busy_before": 0.9}, {"mps": True}])
def test_a_shared_gpu_is_named_and_its_slowness_inconclusive(gpudyno, sign):
    busy = recorded()
    card(busy)["sensors"] |= sign
    compared(gpudyno, recorded(), busy)
    scale_speed(busy, "memory.read", 0.5)
    done = gpudyno("compare", *save(gpudyno, recorded(), busy), *GATE)
    assert done.returncode == 3
    assert "1.json cuda:0 was shared with other work" in done.stdout
    assert "0.json cuda:0 was shared" not in done.stdout
    spoil(cases(busy, "memory.copy")[0], "wrong")
    compared(gpudyno, recorded(), busy, status=1)


def test_a_gpu_that_is_gone_does_not_pass_the_gate(gpudyno):
    after = recorded()
    after["measurements"] = cases(after, "", "cpu")
    assert (
        pair(compared(gpudyno, recorded(), after, status=3), "memory.read")["outcome"] == "missing"
    )
    compared(gpudyno, after, recorded())


def test_each_host_is_held_against_itself_in_a_fleet(gpudyno):
    hosts = [scale_speed(on_host(recorded(), f"n{speed}"), "", speed) for speed in (1, 0.5, 0.2)]
    fleet = judge(gpudyno, *hosts)
    assert {
        one["outcome"] for one in compared(gpudyno, fleet, *hosts, options=())["comparisons"]
    } == {"tie"}
    compared(gpudyno, fleet, hosts[0], status=3)


def test_results_with_nothing_in_common_are_inconclusive(gpudyno):
    compared(gpudyno, recorded(), recorded("h100-burn"), options=(), status=3)


def test_a_gpu_is_followed_by_its_uuid(gpudyno):
    before, after = with_cards(recorded(), 2), with_cards(recorded(), 2)
    scale_speed(before, "memory", 0.5, "cuda:1")
    scale_speed(after, "memory", 0.5, "cuda:0")
    first, second = card(after), card(after, "cuda:1")
    first["uuid"], second["uuid"] = second["uuid"], first["uuid"]
    assert {
        one["outcome"] for one in compared(gpudyno, before, after, options=())["comparisons"]
    } == {"tie"}


@pytest.mark.parametrize("width", [1200, 360])
def test_other_models_stand_side_by_side(gpudyno, open_page, width):
    names = save(gpudyno, recorded(), on_host(recorded("h200"), "other"), recorded())
    shown = gpudyno("compare", *names, "--html", "page.html").stdout
    for text in (shown, open_page("page.html", width).inner_text("main")):
        assert "NVIDIA H200" in text
        row = [line for line in text.splitlines() if "memory.read" in line and "2 GiB" in line][0]
        assert "1.4" in row
        assert "faster" in row


def test_three_results_fit_the_page(gpudyno, open_page):
    faster = scale_speed(recorded(), "memory", 1.2)
    gpudyno("compare", *save(gpudyno, recorded(), faster, faster), "--html", "page.html")
    tables = open_page("page.html", 1200).locator(".table:visible")
    assert max(tables.evaluate_all("all => all.map(one => one.scrollWidth - one.clientWidth)")) == 0


def test_many_results_name_the_slowest(gpudyno, open_page):
    results = [on_host(recorded(), f"n{number}") for number in range(40)]
    scale_speed(results[33], "memory.triad", 0.5)
    done = gpudyno("compare", *save(gpudyno, *results), *GATE, "--html", "page.html")
    assert done.returncode == 1
    assert "33.json cuda:0: memory.triad" in done.stdout
    assert len(done.stdout.splitlines()) < 50
    assert open_page("page.html").locator("canvas").count() == 2


@pytest.mark.parametrize(
    "options", [(), *(("0.json", "--fail-below", word) for word in ("0", "95", "nan"))]
)
def test_bad_usage_is_refused(gpudyno, options):
    assert gpudyno("compare", *save(gpudyno, recorded()), *options).returncode == 2
