# Chain of thought: each step ends in a figure that the next one builds on.
analyse:
  agent: analyst
  context: []
  strategy: chain_of_thought
  description: |
    Analyse the revenue of Lantern Books, a fictional retailer, in {quarter}. How did it change from the quarter before,
    which channel moved it most, and was that through the number of orders or their size?
  expected_output: A short analysis that opens with the total and its change in percent, and ends with one recommendation.
  guardrail: It gives the quarter's total and its change in percent, and ends with a recommendation.
