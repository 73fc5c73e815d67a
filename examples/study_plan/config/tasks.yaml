# Plan and execute: once the topics are shared out, the weeks are written at the same time.
study_plan:
  agent: tutor
  context: []
  sources: 6
  strategy:
    name: plan_and_execute
    planner: planner
  description: |
    Make a 30-day study plan in {subject} for the learner in the notes. Keep to the time that they have, and spend most
    of it where their placement test was weakest.
  expected_output: A table of all 30 days with topic, exercise and minutes, and a checkpoint at the end of each week.
  markdown: true
