"""The `tb2048` command, for those who install the wheel."""

import os
import signal
import sys
from pathlib import Path

from . import _native


def main() -> int:
    # Python would only note Ctrl-C, and act on it when the command is done.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    os.environ.setdefault("TB2048_SITE_CODE", str(Path(__file__).with_name("tb2048.wasm")))
    return _native.command(["tb2048", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
