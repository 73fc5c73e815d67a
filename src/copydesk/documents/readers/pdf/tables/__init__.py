"""Finding the tables on a page, and the headers of their cells.

A table is found by its grid (`ruled`, then `ruled_drafts`) or by how its cells line up (`aligned`, then
`aligned_drafts` and `headers`). Either way it gets its `rows`, and is one of the `drafts` until the next page is known.
"""
