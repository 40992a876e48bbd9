"""The `cemcore` command as a process of its own."""

import atexit
import gc
import os
import sys

from cemcore.cli import main


class _NoPandas:
    """No command uses pandas, but scikit-learn loads it wherever it is installed, which takes a third of a second."""

    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError("The commands of cemcore do without pandas.", name=name)


def _start_lean() -> None:
    """Loading libraries is most of a command's time. The dashboard lives long and needs pandas, so it is left alone."""
    gc.set_threshold(200_000)  # modules are never garbage, as they load or at the exit
    atexit.register(gc.freeze)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the matrices are too small to pay for starting more
    sys.meta_path.insert(0, _NoPandas())


def run() -> None:
    main(prog_name="cemcore", obj=_start_lean)


if __name__ == "__main__":
    run()
