#!/usr/bin/env python3
"""Lists what gpudyno concludes from the probes. They have no targets."""

import textwrap

from harness import GPU, gpudyno

NAMES = ["access", "atomics", "warp", "registers", "precision"]

if __name__ == "__main__":
    for note in gpudyno("run", *NAMES, "--quick", "--device", GPU)["notes"]:
        print(textwrap.fill(f"- `{note['group']}`: {note['text']}", 100, subsequent_indent="  "))
