"""The `cemcore` command as a process of its own."""

import os

from cemcore.cli import main


def run() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the matrices are too small to gain from more
    main(prog_name="cemcore")


if __name__ == "__main__":
    run()
