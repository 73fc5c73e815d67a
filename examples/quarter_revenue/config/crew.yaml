inputs:
  quarter: 2026-Q4
