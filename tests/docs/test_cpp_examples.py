"""Each C++ example of the manual compiles by itself."""

import subprocess

import pytest
from manual import PAGES, ROOT, blocks_of, name_of

EXAMPLES = {
    f"{name_of(page)}:{block.line}": block.body
    for page in PAGES
    for block in blocks_of(page.read_text())
    if block.language == "cpp"
}


def complaints_about(source: str) -> str:
    command = ["c++", "-std=c++20", "-fsyntax-only", "-Iinclude", "-Isrc", "-xc++", "-"]
    done = subprocess.run(command, input=source, cwd=ROOT, capture_output=True, text=True)
    return done.stderr if done.returncode else ""


@pytest.mark.parametrize("place", EXAMPLES)
def test_an_example_compiles(place: str) -> None:
    assert complaints_about(EXAMPLES[place]) == ""


def test_an_example_with_a_wrong_name_does_not() -> None:
    assert "send" in complaints_about("#include <gpudyno/copy.hpp>\nauto f = gpudyno::send;\n")
