"""A cited report, in the order of its making.

    outline      the planner's `sections`
    research/    each section's evidence. `finder` does the looking, and `documents` lists them for a `for_each`
    writing      sentences that cite it, and their `revision`
    assembly     the report's `content`; `changes` compares two

`digest`, with `ranking`, does the same in quotations only.
"""
