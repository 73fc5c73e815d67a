"""Tables that are drawn with rules. `grids` finds their cells, and `drafting` their headers and rows."""
