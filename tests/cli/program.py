"""The build under test. Several folders have a conftest, so no test can import from that."""

import json
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = (ROOT / os.environ.get("GPUDYNO_BUILD", "build")).resolve()


def standing_in(library, **variables):
    """The variables under which gpudyno loads one of the build's stand-in libraries."""
    libraries = f"{BUILD}/tests/stand-in-{library}:{os.environ.get('LD_LIBRARY_PATH', '')}"
    return {"LD_LIBRARY_PATH": libraries, **variables}


class Program:
    """Runs an executable of the build in a scratch folder."""

    def __init__(self, path, folder):
        self.path = path
        self.folder = folder

    def start(self, *arguments, env=None, prefix=(), **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
        return subprocess.Popen(
            [*prefix, self.path, *map(str, arguments)],
            cwd=self.folder,
            env=os.environ | (env or {}),
            **options,
        )

    def __call__(self, *arguments, **options):
        with self.start(*arguments, **options) as process:
            try:
                stdout, stderr = process.communicate(timeout=240)
            finally:
                process.kill()
        return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)

    def result(self, *arguments, status=0, **options):
        """The JSON result of a command that must exit with `status`."""
        done = self(*arguments, "--json", "-", **options)
        assert done.returncode == status, done.stderr
        return json.loads(done.stdout)
