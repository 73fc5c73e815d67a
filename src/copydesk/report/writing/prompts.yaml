# What code tells writers and revisers, whatever the crew's own YAML says.

coverage: The report prints the coverage itself.

partial: Call no list complete and nothing the highest or the total, unless the lines show it.

amendments: >-
  A document that amends or replaces another governs; but if the question names a document or its period, give that
  one's figure first.

lists: >-
  Don't copy the lines out one by one: sum them up in your own sentences, joining what belongs together. Start a list's
  items with "- " or "1. ".

tables: >-
  Use `tables` if asked, or for more figures than two sentences can hold, and then put only their point in prose. The
  unit goes in the caption or header, and an unknown cell is null. Give a `chart` if asked, or if a trend or comparison is
  the point.

opening_tables: The sections have their own, so give one here only to compare across sections.

review_opening: >-
  This is only the report's short opening. Ask for no detail, table, chart or word of what the evidence lacks: those follow.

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

shorten: >-
  Shorten the source to one or two plain sentences. Keep its main facts, with their names, figures and units exactly as they
  are, and say whose an estimate or a proposal is. Add no reason, result or opinion, and don't link facts that the source
  keeps apart.
