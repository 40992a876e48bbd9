"""The one log viewer. A page describes a `Scene`; the browser's half is in `web/`."""

from cemcore.ui.viewer.component import log_viewer
from cemcore.ui.viewer.scene import Action, Item, Scene, Tool

__all__ = ["Action", "Item", "Scene", "Tool", "log_viewer"]
