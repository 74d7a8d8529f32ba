"""Every link of the manual leads somewhere, and so does every mention of a page in the source."""

import re
from pathlib import Path

import pytest
from manual import FOLDERS, PAGES, ROOT, anchors_of, name_of, prose_of


def broken_links(page: Path) -> list[str]:
    prose = re.sub(r"`[^`\n]*`", "", prose_of(page.read_text()))
    broken = []
    for link in re.findall(r'(?:\]\(|src="|href=")([^)"\s]+)', prose):
        if re.match("https?://", link):
            continue
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors_of(target.read_text())):
            broken.append(link)
    return broken


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_and_anchors_exist(page: Path) -> None:
    assert broken_links(page) == []


def test_a_broken_link_is_noticed(tmp_path: Path) -> None:
    (tmp_path / "b.md").write_text("# The `a.b` group\n## Use\n## Use\n```sh\n# comment\n```\n")
    sound = ["b.md", "b.md#the-ab-group", "b.md#use-1", "#own", "."]
    broken = ["c.md", "b.md#use-2", "b.md#comment", "#use"]
    links = " ".join(f"[text]({link})" for link in sound + broken)
    (tmp_path / "a.md").write_text(f'# Own\n{links} `f[0](x)` <img src="d.png">\n')
    assert broken_links(tmp_path / "a.md") == [*broken, "d.png"]


def test_pages_that_the_source_names_exist() -> None:
    named = {
        (name_of(path), page)
        for folder in FOLDERS
        for path in (ROOT / folder).rglob("*")
        if path.is_file() and path.suffix != ".pyc"
        for page in re.findall(r"\bdocs/[\w/-]+\.md", path.read_text(errors="replace"))
    }
    assert named
    assert {(path, page) for path, page in named if not (ROOT / page).exists()} == set()
