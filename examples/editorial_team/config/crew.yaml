inputs:
  topic: What the trial of a four-day week showed

reviews:
  - draft: write
    review: edit
    min_findings: 3  # the first review cannot simply approve
    criteria:
      - Every figure is in the research.
      - It gives what went badly as well as what went well.
