"""The command line. Commands import the workspace when they run, so that `--help` answers at once."""

# Importing a module adds its commands to `main`.
from cemcore.cli import analysis, calibration, context, data, diagnosis, serving, signing, study, tables  # noqa: F401
from cemcore.cli.shell import db_option, main

for command in (main, *main.commands.values()):
    db_option(command)

__all__ = ["main"]
