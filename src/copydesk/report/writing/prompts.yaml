# What code tells writers and revisers, whatever the crew's own YAML says.

coverage: >-
  The report prints the evidence's coverage. After a search of only some passages, call no list complete and nothing the
  highest or the total, unless the lines themselves show it. Where a later document amends or replaces another, it
  governs; but if the question names a document or its period, give that document's figure first.

lists: >-
  Don't copy the lines out one by one: sum them up in sentences of your own, each joining what belongs together. For a
  list, start each item's `text` with "- " or "1. ".

tables: >-
  Figures of several things or periods go in `tables`, with only their point in prose. State the unit in the caption or
  header, and leave a cell null where the lines give nothing. Give a `chart` if the user asks for one, or a trend or
  comparison is the point.

opening_tables: The sections have their own tables and charts, so give one here only to compare what separate sections cover.

review_opening: >-
  This draft is only the report's short opening. Sections follow with the detail, the tables and the charts, and with what
  the evidence lacks, so ask for none of those here.

review_chart: Code draws a chart from this draft's table.

only_section: >-
  This is the whole report, with no opening before it. Start with the direct answer, and stop when every part of the
  question is answered. Aim for about {words} words{or_fewer}, unless a complete list needs more.

numbers: Write numbers in the form {example}.

correct: >-
  Correct your draft where the review found fault, and nowhere else. For each finding give the sentences that replace the
  faulted one or that the draft lacks, or none. Claim only what the cited lines say, and put arithmetic in `working`.

correct_result: One fix for each finding.

correct_table: Give the whole table again, under `tables`.

after_writing: |-
  The review has ended, and left these points open:
  {points}
  The writer can write it afresh from the same evidence, and it is then reviewed again. Accept if that would not help.
