"""What a user can say about a log, to choose among its contents or to correct them."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from cemcore.domain.cases import Role
from cemcore.domain.settings import Setting


@dataclass(frozen=True)
class LogOptions:
    """Everything is optional.

    `pass_number` counts from 1. `roles` maps a role to a channel's name, or to None to clear a guess. `depth_unit` is
    a length such as `m`, `ft` or `.1in`, or `rows` for a table with no depths. `units` maps a channel's name to the
    unit that its values are really in.
    """

    case: str | None = None
    pass_number: int | None = None
    roles: Mapping[Role, str | None] = field(default_factory=dict)
    depth_unit: str | None = None
    settings: tuple[Setting, ...] = ()
    units: Mapping[str, str] = field(default_factory=dict)


DEFAULTS = LogOptions()
