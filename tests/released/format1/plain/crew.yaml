reviews:
  - {draft: memo, review: check, criteria: [It is short.]}
