"""The `gpudyno` command: this process becomes the program."""

import os
import signal
import sys

from ._results import PROGRAM


def main() -> None:
    # Python ignores these two, and the program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    os.execv(PROGRAM, ["gpudyno", *sys.argv[1:]])


if __name__ == "__main__":
    main()
