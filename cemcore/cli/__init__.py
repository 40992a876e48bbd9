"""The command line. Commands import the workspace when they run, so that `--help` answers at once."""

from cemcore.cli import analysis, calibration, context, data, diagnosis, serving, signing, study, tables
from cemcore.cli.shell import main

for module in (serving, data, tables, study, diagnosis, signing, context, calibration, analysis):
    for command in module.COMMANDS:
        main.add_command(command)

__all__ = ["main"]
