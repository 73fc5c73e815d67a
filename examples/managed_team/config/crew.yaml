process: hierarchical
manager: chief
max_delegations: 6

inputs:
  topic: What the trial of a four-day week showed
