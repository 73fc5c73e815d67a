# yaml-language-server: $schema=../schemas/crew.json
process: sequential
manager: manager
max_delegations: 2

inputs:
  topic: What happened in the fourth quarter, and what should we do next quarter?

reviews:
  - draft: write
    review: review
    revise: revise
    max_revisions: 2
    criteria:
      - It gives the main answer to its section's question, as far as the evidence allows. Detail may be left out.
      - Where it uses a figure on which the evidence disagrees, it says so.
  - draft: answer
    review: review_answer
    max_revisions: 2
    criteria:
      - It answers every part of the user's question as far as the evidence allows.
