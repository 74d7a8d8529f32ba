"""Follows the README and each guide, in one shell and a scratch folder with a copy of examples/."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from manual import BUILD, ROOT, Block, blocks_of, name_of

GUIDES = [ROOT / "README.md", *sorted((ROOT / "docs/guides").glob("*.md"))]


class Step(NamedTuple):
    command: str
    status: int = 0
    shown: str = ""  # What it must print, where a line of `...` stands for any lines.


def needs_of(block: Block) -> set[str]:
    return set(re.findall(r"[\w-]+", block.marks.get("needs", "")))


def steps_of(text: str, has: set[str]) -> list[Step]:
    steps = []
    for block in blocks_of(text):
        if "file" in block.marks:
            steps.append(Step(f"printf %s {shlex.quote(block.body)} >{block.marks['file']}"))
        elif block.language == "console" and needs_of(block) <= has:
            pairs = re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block.body, re.M)
            assert pairs, f"the block at line {block.line} has no command"
            steps += [Step(one, 0, shown * ("output" in block.marks)) for one, shown in pairs]
            steps[-1] = steps[-1]._replace(status=int(block.marks.get("exit", 0)))
    return steps


def agrees(shown: str, printed: str) -> bool:
    lines = shown.strip("\n").splitlines()
    pattern = "".join(
        r"(?:.*\n)*?" if line.strip() == "..." else re.escape(line) + " *\n" for line in lines
    )
    return re.fullmatch(pattern, printed.strip("\n") + "\n") is not None


def environment(folder: Path) -> dict[str, str]:
    """That of a user who has installed the program, the library and the Python module."""
    firsts = {
        "PATH": f"{BUILD}:{Path(sys.executable).parent}",
        "PYTHONPATH": BUILD / "python",
        "CPATH": ROOT / "include",
        "LIBRARY_PATH": BUILD,
        "LD_LIBRARY_PATH": BUILD,
    }
    return (
        os.environ
        | {name: f"{path}:{os.environ.get(name, '')}".rstrip(":") for name, path in firsts.items()}
        | {"XDG_CACHE_HOME": str(folder / "cache"), "XDG_DATA_HOME": str(folder / "data")}
        | {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
    )


def first_failure(steps: list[Step], folder: Path) -> str:
    shutil.copytree(ROOT / "examples", folder / "home/examples")
    script = "set -o pipefail\n" + "".join(
        f"{{ {step.command}\n}} >{folder}/{number}.out 2>&1\n"
        f"status=$?; echo $status >{folder}/{number}.status; ((status == {step.status})) || exit\n"
        for number, step in enumerate(steps)
    )
    subprocess.run(
        ["timeout", "280", "bash", "-c", script],
        cwd=folder / "home",
        env=environment(folder),
        stdin=subprocess.DEVNULL,
        check=False,
    )
    for number, step in enumerate(steps):
        if not (folder / f"{number}.status").exists():
            return f"$ {step.command}\ndid not end"
        status = int((folder / f"{number}.status").read_text())
        printed = (folder / f"{number}.out").read_text(errors="replace")
        if status != step.status:
            return f"$ {step.command}\n{printed}exited with {status}, not {step.status}"
        if step.shown and not agrees(step.shown, printed):
            return f"$ {step.command}\n{printed}is not what the page shows"
    return ""


def follow(guide: Path, has: set[str], folder: Path) -> None:
    if not (BUILD / "python/gpudyno").exists():
        pytest.skip("the guides need a build with the Python module")
    failure = first_failure(steps_of(guide.read_text(), has), folder)
    if missing := re.search(r"No module named '(torch|triton|cupy)'", failure):
        pytest.skip(f"this Python has no {missing[1]}")
    if failure:
        pytest.fail(failure, pytrace=False)


def guides_that_need(needs: set[str]) -> list[Path]:
    return [
        guide
        for guide in GUIDES
        for blocks in [blocks_of(guide.read_text())]
        if any(one.language == "console" and needs_of(one) == needs for one in blocks)
    ]


@pytest.mark.parametrize("guide", guides_that_need(set()), ids=name_of)
def test_the_commands_that_need_no_gpu(guide: Path, tmp_path: Path) -> None:
    follow(guide, set(), tmp_path)


@pytest.mark.parametrize("guide", guides_that_need({"gpu"}), ids=name_of)
def test_all_commands_on_an_idle_gpu(guide: Path, tmp_path: Path) -> None:
    if '"cuda:0"' not in subprocess.getoutput(f"{BUILD}/gpudyno devices --json - 2>/dev/null"):
        pytest.skip("this machine has no cuda:0")
    follow(guide, {"gpu"}, tmp_path)


@pytest.mark.parametrize(
    ("marks", "session", "failure"),
    [
        ("", "$ cd examples\n$ test -d \\\n  results\n", ""),
        ("", "$ false | cat\n$ true\n", "exited with 1, not 0"),
        ("<!-- exit: 1 -->\n", "$ true\n$ false\n", ""),
        ("<!-- exit: 1 -->\n", "$ true\n", "exited with 0, not 1"),
        ("<!-- needs: slurm -->\n", "$ false\n", ""),
        ("<!-- output: same -->\n", "$ cat note\nit's\n$ seq 4\n1\n...\n4\n", ""),
        ("<!-- output: same -->\n", "$ seq 4\n1\n4\n", "is not what the page shows"),
    ],
)
def test_a_guide_that_is_wrong_is_noticed(
    marks: str, session: str, failure: str, tmp_path: Path
) -> None:
    text = f"<!-- file: note -->\n```\nit's\n```\n\n{marks}```console\n{session}```\n"
    assert first_failure(steps_of(text, set()), tmp_path).split("\n")[-1] == failure
