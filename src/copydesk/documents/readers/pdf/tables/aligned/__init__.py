"""Tables that have no grid, and are told by how their cells line up.

In order: `bodies` finds the rows, `header_lines` the lines above them, `drafting` puts both into columns, and `names`
says which header is over which column.
"""
