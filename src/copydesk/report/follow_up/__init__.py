"""Going on from a finished run: `ask` answers a further question, and `revise` changes the report.

Either is an ordinary run of the crew's own researcher, writer and review loop (`crew`), under another outline.
`asking` or `editing` makes that outline, of `jobs`, from the `background`: the earlier report and conversation.
`relocation` finds the earlier evidence in today's documents. `researching` and `rewriting` do each job, with
`searching` and `translating`, and `splicing` joins the sections that were written to those that were kept.
"""
