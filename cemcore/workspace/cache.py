"""Answers that grow with the number of cases are kept, for every user of this process, until their sources change."""

import threading
from collections.abc import Callable, Hashable
from functools import wraps
from typing import TYPE_CHECKING, Any, TypeVar, cast

from cemcore.store.fingerprint import fingerprint

if TYPE_CHECKING:
    from cemcore.workspace import Workspace

Reader = TypeVar("Reader", bound=Callable[..., Any])


def cached(*tables: str, most: int = 8) -> Callable[[Reader], Reader]:
    """Keep a function's `most` recent answers, by file and arguments. Callers must leave an answer as it is.

    `tables` are small ones, of ids and revisions, that change whenever the answer does. A run never changes, so `runs`
    stands for all that belongs to one, and `edits` for all labels and tags.
    """

    def decorate(function: Reader) -> Reader:
        answers: dict[Hashable, tuple[object, Any]] = {}
        lock = threading.Lock()

        @wraps(function)
        def answer(workspace: "Workspace", *arguments: Hashable) -> Any:
            key = (workspace.path, arguments)
            with workspace._lease.read() as db:
                state, kept = fingerprint(db, tables), answers.get(key)
                if kept is None or kept[0] != state:
                    kept = (state, function(workspace, *arguments))
                    if fingerprint(db, tables) != state:  # someone wrote meanwhile
                        return kept[1]
            with lock:
                answers.pop(key, None)
                answers[key] = kept
                if len(answers) > most:
                    del answers[next(iter(answers))]
            return kept[1]

        return cast(Reader, answer)

    return decorate


def once_a_snapshot(function: Reader) -> Reader:
    """Within a snapshot, where nothing changes, answer a repeated call from memory. Callers must leave it as it is."""

    @wraps(function)
    def answer(workspace: "Workspace", *arguments: Hashable, **named: Hashable) -> Any:
        if (answers := workspace._lease.answers) is None:
            return function(workspace, *arguments, **named)
        if (key := (answer, arguments, *named.items())) not in answers:
            answers[key] = function(workspace, *arguments, **named)
        return answers[key]

    return cast(Reader, answer)


def remember(workspace: "Workspace", reader: Callable[..., Any], arguments: tuple[Hashable, ...], answer: Any) -> None:
    """Give a `once_a_snapshot` function its answer to these arguments, for the rest of the snapshot."""
    if (answers := workspace._lease.answers) is not None:
        answers[reader, arguments] = answer
