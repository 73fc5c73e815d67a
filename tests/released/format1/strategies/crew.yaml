process: hierarchical
reviews:
  - {draft: memo, review: check, min_findings: 1}
