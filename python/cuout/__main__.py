"""Runs the cuout command that is in the package."""

import os
import signal
import sys

from ._library import PACKAGE_DIR


def main() -> None:
    """Replaces this process with the command. Never returns."""
    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores both signals, and exec would keep that
        signal.signal(number, signal.SIG_DFL)
    os.execv(PACKAGE_DIR / "bin" / "cuout", ["cuout", *sys.argv[1:]])


if __name__ == "__main__":
    main()
