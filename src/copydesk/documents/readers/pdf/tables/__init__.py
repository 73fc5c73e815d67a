"""Finding the tables on a page, and the headers of their cells.

A table is either `ruled` or only `aligned`. Either way it gets its `rows`, and stays one of the `drafts` until it is
known whether it goes on from the page before.
"""
