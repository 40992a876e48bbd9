"""What a user can say about a log, to choose among its contents or to correct them."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from cemcore.domain.cases import Role
from cemcore.domain.prints import Anchor, Heading, Layout, PrintTrack
from cemcore.domain.settings import Setting
from cemcore.domain.units import DepthUnit
from cemcore.readers import limits, names

NO_DEPTH = "rows"


@dataclass(frozen=True)
class LogOptions:
    """Everything is optional.

    `pass_number` counts from 1. `roles` maps a role to a channel's name, or to None to clear a guess. `depth_unit` is
    a length such as `m`, `ft` or `.1in`, or `rows` for a table with no depths. `units` maps a channel's name to the
    unit that its values are really in. `depth_column` names the column that holds the depth, and `encoding` the code
    page of the text. `keep` names the large arrays with no role to import all the same; `*` in a name stands for any
    letters. `display_unit` is the unit to show the case's depths in.

    On a print, `depth_at` gives two or more rows their depths in `depth_unit`, and so picks the section that holds
    them. Each of `tracks` replaces what the print's header says of that role. `heading` is its heading as a person
    has confirmed it, and names the well and the job. A workspace adds the `layouts` of the prints that people have
    corrected.
    """

    case: str | None = None
    pass_number: int | None = None
    roles: Mapping[Role, str | None] = field(default_factory=dict)
    depth_unit: str | None = None
    settings: tuple[Setting, ...] = ()
    units: Mapping[str, str] = field(default_factory=dict)
    depth_column: str | None = None
    encoding: str | None = None
    keep: tuple[str, ...] = ()
    display_unit: DepthUnit | None = None
    depth_at: tuple[Anchor, ...] = ()
    tracks: tuple[PrintTrack, ...] = ()
    heading: Heading | None = None
    layouts: tuple[Layout, ...] = ()

    @property
    def counts_rows(self) -> bool:
        """Whether the table is read with no depths."""
        return (self.depth_unit or "").lower() == NO_DEPTH

    @property
    def most_rows(self) -> int:
        return limits.ROWS_WITHOUT_DEPTH if self.counts_rows else limits.ROWS

    @property
    def depth_names(self) -> tuple[str, ...]:
        """The names of a depth column in order of preference, as `names.key` gives them."""
        given = [names.header_key(self.depth_column)] if self.depth_column else []
        return (*given, *names.DEPTH_NAMES)


DEFAULTS = LogOptions()
