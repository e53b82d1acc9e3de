"""`python -m sma_cosim` is the `sma` command."""

from sma_cosim._command import main

if __name__ == "__main__":
    raise SystemExit(main())
