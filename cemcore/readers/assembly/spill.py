"""Keeping the logs of a large batch on disk while they wait for their plan."""

from dataclasses import replace
from tempfile import TemporaryFile

import numpy as np

from cemcore.domain.cases import Case, Channel
from cemcore.domain.errors import InputError

SMALL_BYTES = 2**23  # an array up to this size is not worth a file


def spilled(case: Case) -> Case:
    """Return a case whose large arrays are mapped from nameless temporary files, which go when the arrays do."""
    return replace(case, channels=tuple(map(_spilled, case.channels)))


def _spilled(channel: Channel) -> Channel:
    values = channel.values
    if values.nbytes <= SMALL_BYTES:
        return channel
    try:
        with TemporaryFile() as file:
            file.write(np.ascontiguousarray(values).data)
            file.flush()
            return replace(channel, values=np.asarray(np.memmap(file, values.dtype, "r", shape=values.shape)))
    except OSError as error:
        raise InputError(
            f"There is no room to hold {channel.name} ({error.strerror}). Import fewer files at once."
        ) from error
