import subprocess

import pytest
from program import ROOT


def install(tmp_path, user, commands):
    """Runs install_packages on a pretended system that has `here` but not `gone`."""
    commands = commands | {
        "id": f"echo {user}",
        "dpkg-query": 'case "$*" in *here) echo installed;; *) exit 1;; esac',
        "apt-get": f'echo "apt-get $*" >> {tmp_path}/log',
    }
    for name, body in commands.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{body}\n")
        (tmp_path / name).chmod(0o755)
    for name in ("grep", "env"):
        (tmp_path / name).symlink_to(f"/usr/bin/{name}")
    (tmp_path / "log").touch()
    script = f"source {ROOT}/scripts/packages.sh; install_packages here gone"
    done = subprocess.run(
        ["/bin/bash", "-ec", script], env={"PATH": str(tmp_path)}, capture_output=True, text=True
    )
    assert done.stdout == ""
    return done, (tmp_path / "log").read_text()


@pytest.mark.parametrize(
    ("user", "commands"), [(0, {}), (1000, {"sudo": '[ "$1" = -n ] || exec "$@"'})]
)
def test_only_what_is_missing_is_installed(tmp_path, user, commands):
    done, log = install(tmp_path, user, commands)
    assert (done.returncode, done.stderr) == (0, "Installing: gone\n")
    assert log.endswith("--no-install-recommends gone\n")


@pytest.mark.parametrize("commands", [{}, {"sudo": "exit 1"}])
def test_without_rights_the_packages_are_listed(tmp_path, commands):
    done, log = install(tmp_path, 1000, commands)
    assert (done.returncode, log) == (3, "")
    assert "apt-get install gone" in done.stderr
