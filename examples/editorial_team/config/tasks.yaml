research:
  agent: researcher
  context: []
  description: "Gather the facts in the documents on this topic: {topic}"
  expected_output: A list of facts, each with its source, and then what is not known.
write:
  agent: writer
  context: [research]
  description: "Write an article for the staff newsletter on this topic: {topic}"
  expected_output: An article of about 300 words, with a headline.
edit:
  agent: editor
  context: [research, write]
  description: Review the article against the research.
  expected_output: Each fault, with where it is and how to correct it.
