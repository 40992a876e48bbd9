"""Which case a file joins, and the case that its files make together."""
