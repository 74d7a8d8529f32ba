"""Every finding has its entry in the manual, the program and the page."""

import re

import pytest
from nodes import Node
from program import ROOT
from recorded import save

MANUAL = (ROOT / "docs/reference/findings.md").read_text()
ENTRIES = dict(re.findall(r"^### `(.*)`\n((?:(?!#).*\n)*)", MANUAL, re.M))


def codes_in(source: str) -> set[str]:
    if not re.search(r"[Ff]inding|[Pp]roblem", source):
        return set()
    hyphenated = re.findall(r'"([a-z]+(?:-[a-z]+)+)"', source)
    return {*hyphenated, *re.findall(r'"([a-z]+)",\s[^;"]*Severity::', source)}


def test_the_manual_has_an_entry_for_each_code_and_no_other() -> None:
    files = [path for name in ("src", "cli") for path in (ROOT / name).rglob("*.[ch]pp")]
    codes = set().union(*(codes_in(path.read_text()) for path in files))
    no_findings = {"bad-usage", "compute-sanitizer", "nothing-checked", "warm-up"}
    retired = {"weak-check"}
    assert codes - no_findings == set(ENTRIES) - retired
    assert codes_in('findings = {{"new", Severity::info}, {"new-code", x}};') == {"new", "new-code"}


def test_explain_prints_each_entry_whole(gpudyno) -> None:
    for entry in ENTRIES.values():
        assert re.fullmatch(r"\n\w.*\n- \*\*Evidence:\*\* .*\n- \*\*Next step:\*\* .*", entry, re.S)
        assert "](" not in entry, "a link leads nowhere in a terminal"
    written = "".join(code + entry for code, entry in ENTRIES.items())
    plain = re.sub(r"^- |\*\*", "", written, flags=re.M).replace("`", "'")
    assert gpudyno("explain", *map(str.upper, ENTRIES)).stdout.split() == plain.split()
    assert re.findall(r"^\S+", gpudyno("explain").stdout, re.M) == sorted(ENTRIES)


@pytest.mark.parametrize("words", [["explain", "xid"], ["health", "--accept"]])
def test_an_unknown_code_is_refused(gpudyno, words) -> None:
    done = gpudyno(*words, "slow-gpu")
    assert (done.returncode, done.stdout) == (2, "")
    assert "no finding 'slow-gpu'; 'gpudyno explain' lists" in done.stderr


def test_a_finding_links_to_its_entry_in_the_page(gpudyno, open_page) -> None:
    result = Node(4).on(1, 2).sensors(new_replays=3).on(3).link(5, 8).result
    result["hosts"][0]["problems"] = [{"code": "no-such-code", "message": "From a later version."}]
    gpudyno("report", *save(gpudyno, result), "--html", "page.html")
    page = open_page("page.html")
    assert page.locator("section h3").all_inner_texts() == ["degraded-link", "pcie-replays"]
    assert page.locator("aside").count() == page.locator("aside a").count() + 1
    page.get_by_role("link", name="More on pcie-replays").click()
    assert "Next step: Reseat the GPU" in page.locator(":target").inner_text()
    assert page.locator(":target").bounding_box()["y"] < 900
