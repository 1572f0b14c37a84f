"""The `clvet` command of the wheel: it hands over to the native one."""

from __future__ import annotations

import os
import signal
import sys

from clvet.installation import Installation, NotInstalledError


def main() -> None:
    try:
        command = str(Installation.find().command)
    except NotInstalledError as error:
        sys.exit(f"clvet: {error}")
    # Python ignores these two, and the program under test would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    os.execv(command, [command, *sys.argv[1:]])


if __name__ == "__main__":
    main()
