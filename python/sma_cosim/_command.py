"""The `sma` command."""

import signal
import sys

from sma_cosim._native import command


def main() -> int:
    # The command catches Ctrl-C itself, and only where nothing else does.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return command(["sma", *sys.argv[1:]])
