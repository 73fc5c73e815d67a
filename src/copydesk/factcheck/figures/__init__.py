"""The figures of a sentence, checked against the lines that it cites. `check` is where to start.

numerals       finds a text's figures, with `amounts`, `number_words`, `dates` and Babel's `vocabulary`
readings       the values that one figure can stand for
cited, cells   the figures of the cited lines, and whether a cell is used under its own year and scale
calculation    redoes the writer's working, with `expressions`; `periods` adds a term to a date
derivation     what follows from a few figures with no working
doubts         what code cannot settle, and points out to the reviewer
"""
