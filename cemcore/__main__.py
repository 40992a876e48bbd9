"""The `cemcore` command as a process of its own."""

import io
import os
import sys

from cemcore.interrupts import quiet_interrupts


def run() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the matrices are too small to gain from more
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a well's name may lie outside the console's code page
    with quiet_interrupts():
        from cemcore.cli import main

        main(prog_name="cemcore")


if __name__ == "__main__":
    run()
