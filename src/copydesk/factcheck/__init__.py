"""Checking a claim against the lines that it cites: by code, then by a reviewer who is itself tested.

evidence, coverage, claims   the lines that can be cited, how much they cover, and what is said of them
checks                       code's check, with `figures/`; `text_check` is the same for any program
missing_cites                adds a line that a writer used and forgot to cite
tables/                      the same for each cell, under its header, label and caption
claim_review                 the reviewer's verdicts, which count if it catches the `decoy` (made by `falsify`)
quotations                   what stands in for sentences that failed
verify                       someone else's document, with `claim_extraction` and `claim_search`
"""
