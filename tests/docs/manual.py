"""Reads the project's Markdown. CONTRIBUTING.md describes the comments that mark a fenced block."""

import os
import re
import textwrap
from collections import Counter
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
BUILD = (ROOT / os.environ.get("GPUDYNO_BUILD", "build")).resolve()
FOLDERS = ["cli", "docs", "examples", "include", "packaging", "python", "scripts", "src", "tests"]
PAGES = sorted(
    [*ROOT.glob("*.md"), *(page for name in FOLDERS for page in (ROOT / name).rglob("*.md"))]
)

MARK = re.compile(r"<!-- (\w+): (.*?) -->")
FENCED = re.compile(
    rf"(?P<marks>(?:^ *{MARK.pattern}\n+)*)^ *```(?P<language>\S*)\n(?P<body>(?:.*\n)*?) *```$",
    re.M,
)


class Block(NamedTuple):
    language: str
    body: str
    marks: dict[str, str]
    line: int


def name_of(page: Path) -> str:
    return str(page.relative_to(ROOT))


def blocks_of(text: str) -> list[Block]:
    blocks = []
    for found in FENCED.finditer(text):
        marks: dict[str, str] = {}
        for key, value in MARK.findall(found["marks"]):
            if key not in ("needs", "exit", "file", "output"):
                raise ValueError(f"'{key}' is no mark of a block")
            marks[key] = f"{marks[key]}, {value}" if key in marks else value
        line = text.count("\n", 0, found.start("body"))
        blocks.append(Block(found["language"], textwrap.dedent(found["body"]), marks, line))
    return blocks


def prose_of(text: str) -> str:
    return FENCED.sub("", text)


def anchors_of(text: str) -> set[str]:
    """As GitHub makes them: a heading that comes again gets -1, -2 and so on."""
    seen: Counter[str] = Counter()
    anchors = set()
    for heading in re.findall(r"^#+ +(.*?) *$", prose_of(text), re.M):
        words = re.sub(r"\]\([^)]*\)", "", heading.lower())
        anchor = re.sub(r"[^\w\- ]", "", words).replace(" ", "-")
        anchors.add(f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor)
        seen[anchor] += 1
    return anchors
