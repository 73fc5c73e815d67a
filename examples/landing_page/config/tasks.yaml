# Tree of thoughts: several diagnoses and remedies are tried, and only the best are taken further.
improve:
  agent: marketer
  context: []
  sources: 6
  strategy:
    name: tree_of_thoughts
    depth: 3
    scorer: sceptic
  description: |
    Find ways to raise the conversion of {product}'s landing page, from visit to trial. Go from a diagnosis in the funnel,
    to the changes that would fix it, to a test. The team has one developer for two weeks.
  expected_output: Up to three changes, the best first, each with the evidence for it and how to test it.
