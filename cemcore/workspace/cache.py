"""The one rule of caching: an answer is kept under the digest of its inputs, and nothing ever invalidates it.

An answer that is stale is one whose inputs nobody asks for any more. So a cached function may read from the workspace
only what its arguments stand for. A `CaseSummary` stands for the case's signals and settings, by its revision, and a
`Run` for all that belongs to that run. Anything else, such as tags, must be passed as a value.

These decorators keep answers in memory, for every user of this process. `store/cache.py` keeps them in the file.
"""

import threading
from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from typing import TYPE_CHECKING, Any, TypeVar, cast

from cemcore.domain.digests import digest

if TYPE_CHECKING:
    from cemcore.workspace import Workspace

Function = TypeVar("Function", bound=Callable[..., Any])
Inputs = TypeVar("Inputs")
Answer = TypeVar("Answer")


def cached_each(
    most: int,
) -> Callable[
    [Callable[["Workspace", Sequence[Inputs]], Iterable[Answer]]],
    Callable[["Workspace", Sequence[Inputs]], list[Answer]],
]:
    """Keep the `most` recent answers of a function that answers many inputs at once. It is asked only for the rest."""

    def decorate(
        function: Callable[["Workspace", Sequence[Inputs]], Iterable[Answer]],
    ) -> Callable[["Workspace", Sequence[Inputs]], list[Answer]]:
        kept: dict[str, Answer] = {}
        lock = threading.Lock()

        @wraps(function)
        def answers(workspace: "Workspace", asked: Sequence[Inputs]) -> list[Answer]:
            keys = [digest(str(workspace.path), each) for each in asked]
            with lock:
                found = {key: kept[key] for key in keys if key in kept}
            if missing := {key: each for key, each in zip(keys, asked, strict=True) if key not in found}:
                found |= zip(missing, function(workspace, list(missing.values())), strict=True)
            with lock:
                for key, answer in found.items():
                    kept.pop(key, None)
                    kept[key] = answer
                for key in list(kept)[: -max(most, len(found))]:
                    del kept[key]
            return [found[key] for key in keys]

        return answers

    return decorate


def cached(most: int = 8) -> Callable[[Function], Function]:
    """Keep a function's `most` recent answers. Callers must leave an answer as it is."""

    def decorate(function: Function) -> Function:
        @cached_each(most)
        def answers(workspace: "Workspace", calls: Sequence[tuple[object, ...]]) -> list[Any]:
            return [function(workspace, *arguments) for arguments in calls]

        return cast(Function, wraps(function)(lambda workspace, *arguments: answers(workspace, [arguments])[0]))

    return decorate
