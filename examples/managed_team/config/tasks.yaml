# The task names no agent: the manager chooses who works, how often and in what order.
article:
  context: []
  description: "Produce an article for the staff newsletter, from the documents, on this topic: {topic}"
  expected_output: An edited article of about 300 words, with a headline, that gives the bad results with the good.
