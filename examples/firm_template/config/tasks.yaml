plan:
  agent: analyst
  context: []
  output: outline
  description: |
    Plan a review of the supplier {company} from the user's documents.

    Question: {topic}
  expected_output: For each heading, its question, files, method and queries.

research:
  agent: analyst
  context: [plan]
  for_each: plan
  output: evidence
  description: Pick the lines that this section of a review of {company} needs, by their ids. Pick none if none fits.
  expected_output: The ids of the lines, most important first.

write:
  agent: analyst
  context: [plan, research]
  for_each: plan
  output: sentences
  description: Write this section from its evidence alone, main point first. Each sentence cites the ids that it rests on.
  expected_output: The section's sentences, in order.

review:
  agent: reviewer
  context: [plan, research, write]
  for_each: plan
  description: Check each numbered entry against the lines quoted under it. It is supported only if they say all of it.
  expected_output: A verdict on every entry.

report:
  context: [write]
  output: report
  description: Code puts the sections together.
  expected_output: The report.
