"""The one rule of caching: an answer is kept under the digest of its inputs, and nothing ever invalidates it.

An answer that is stale is one whose inputs nobody asks for any more. So a cached function may read from the workspace
only what its arguments stand for. A `CaseSummary` stands for the case's signals and settings, by its stamp, and a
`Run` for all that belongs to that run. Anything else, such as tags, must be passed as a value.

`cached` keeps answers in memory, for every user of this process. `store/cache.py` keeps them in the file.
"""

import threading
from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any, TypeVar, cast

from cemcore.domain.digests import digest

if TYPE_CHECKING:
    from cemcore.workspace import Workspace

Function = TypeVar("Function", bound=Callable[..., Any])


def cached(most: int = 8) -> Callable[[Function], Function]:
    """Keep a function's `most` recent answers. Callers must leave an answer as it is."""

    def decorate(function: Function) -> Function:
        kept: dict[str, tuple[Any]] = {}
        lock = threading.Lock()

        @wraps(function)
        def answer(workspace: "Workspace", *arguments: object, **named: object) -> Any:
            key = digest(str(workspace.path), arguments, named)
            found = kept.get(key) or (function(workspace, *arguments, **named),)
            with lock:
                kept.pop(key, None)
                kept[key] = found
                if len(kept) > most:
                    del kept[next(iter(kept))]
            return found[0]

        return cast(Function, answer)

    return decorate
