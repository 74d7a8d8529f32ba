import re
import subprocess

import pytest
from program import BUILD


def offers(*words):
    script = (
        'source "$0"; COMP_WORDS=(gpudyno "$@"); COMP_CWORD=$#; _gpudyno; echo "${COMPREPLY[@]}"'
    )
    command = ["bash", "-c", script, BUILD / "packaging/gpudyno.bash", *words]
    return subprocess.check_output(command, text=True).split()


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["co"], ["compare"]),
        (["--qu"], ["--quick"]),
        (["run", "memory.tr"], ["memory.triad"]),
        (["burn", "--device", "cu"], ["cuda:0"]),
        (["run", "--json", ""], []),
    ],
)
def test_completion(words, expected):
    assert offers(*words) == expected


def test_each_command_has_an_example_and_all_its_options_in_the_man_page(gpudyno):
    page = (BUILD / "packaging/gpudyno.1").read_text().replace("\\-", "-")
    assert len(offers("")) >= 9
    for command in offers(""):
        shown = gpudyno(command, "--help").stdout
        assert re.search(rf"Examples?:\n(  .*\n)*  .*gpudyno {command}", shown), command
        section = page.split(f".SS gpudyno {command}\n")[1].split(".SS")[0]
        for option in re.findall(r"^  (--[a-z0-9-]+)", shown, re.MULTILINE):
            assert f"{option}\\fR" in section


def test_help_is_also_a_command(gpudyno):
    for command in ([], ["tune"]):
        done = gpudyno("help", *command)
        assert (done.returncode, done.stdout) == (0, gpudyno(*command, "--help").stdout)
    assert "the commands are run" in gpudyno("help", "me").stderr
