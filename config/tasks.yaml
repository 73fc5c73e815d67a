# yaml-language-server: $schema=../schemas/tasks.json
# `context` says what a task sees, and so what it waits for. docs/team.md shows how to reshape this crew.

plan:
  agent: planner
  context: []
  sources: 2
  output: outline
  description: |
    Plan a report that answers the question from the user's documents. A researcher will look where you say.
    - A narrow question gets exactly one section, even if it needs several figures or files. Leave that section's
      `question` empty: it is the user's.
    - Sections must not overlap, and together must answer every part of the question.
    - Plan no summary or introduction: the opening answer is written separately.
    - If the question asks what to do, end with a section for that.
    - A heading names a subject in a few words. It states no finding and no figure.
    - Spell out what "this year" or "current" means today.
    - Give each section up to 6 short keyword queries in the documents' own terms, and in each language that they use.

    Question: {topic}
  expected_output: The sections, in reading order.

research:
  agent: researcher
  context: [plan]
  for_each: plan
  sources: 8
  output: evidence
  description: |
    Pick the evidence for one section of a report, by the ids of the numbered lines. The writer sees only your picks.
    - `picks`: the results, comparisons, causes and plans that the section needs, if any, most important first. At most
      16, but for a list. If a line leans on another ("it", "this"), pick both.
    - `conflicts`: groups of lines that give different figures or accounts for the very same thing.
    - `missing`: any essential part of the user's question, within this section, that no line answers, as a short question.

    The user's question: {topic}
  expected_output: The ids of the lines.

write:
  agent: writer
  context: [plan, research]
  for_each: plan
  output: sentences
  description: |
    Write one section of a report from its evidence alone: connected prose, main point first, no repetition. Keep to
    its own question, and write less if the evidence is thin.
    - One plain sentence an entry, clear without the one before it. `cites` has every id that it rests on.
    - `kind`: "fact" for what those lines say, propose or add up to; "inference" for your own conclusion or specific advice.
    - Every figure and date must be in those lines or their titles, or else have its arithmetic in `working`, such as
      (48.2-43)/43*100. Otherwise `working` is empty.
    - Use quotation marks only around exact words. Say whose an estimate is, and give both where sources disagree.

    The user's question: {topic}
  expected_output: The section's sentences, in order.

review: &review
  agent: reviewer
  context: [plan, research, write]
  for_each: plan
  description: |
    Check each numbered entry of a draft against the lines quoted under it, read under their "From" titles.
    The entries are shuffled, and "(inference)" marks one that the writer offers as their own.
    - "supported": those lines say or propose all of it. A paraphrase, a translation, rounding and right arithmetic are fine.
    - "inference": a conclusion or recommendation that follows reasonably from them, and adds no fact of its own.
    - "unsupported": any figure, name, date, cause or degree of certainty differs or is absent. Say which in a few words.
    Repetition is no fault. Then answer each criterion, without mentioning any unsupported entry. A criterion is met
    if it doesn't apply, or if it would be met once those entries are corrected.

    The user's question: {topic}
  expected_output: A verdict on every entry and criterion.

revise:
  agent: writer
  context: [plan, research, write, review]
  for_each: plan
  output: sentences
  description: |
    Correct your draft where the review found fault, and nowhere else. For each finding say how you handled it, and give
    the sentences that replace the faulted one, or none to drop it. For a finding about the whole draft, give the
    sentences to add, or none if another fix meets it. Claim only what the cited lines say, and put the arithmetic
    for a figure of your own in `working`.
  expected_output: One fix for each finding.

answer:
  agent: writer
  context: [research]
  output: sentences
  description: |
    Write the opening of a report: the direct answer to the question, for a reader who will read nothing else. Answer
    every part of it, most important first, and leave the detail to the sections that follow.
    - One plain sentence an entry, clear without the one before it. `cites` has every id that it rests on.
    - `kind`: "fact" for what those lines say, propose or add up to; "inference" for your own conclusion or advice.
    - Every figure and date must be in those lines or their titles, or else have its arithmetic in `working`, such as
      (48.2-43)/43*100. Otherwise `working` is empty.
    - Use quotation marks only around exact words. If you use a figure on which sources disagree, give both.
    - Don't write about what the evidence lacks: the report lists that separately.

    Question: {topic}
  expected_output: Two to five sentences.

review_answer:
  <<: *review
  context: [research, answer]
  for_each: null

report:
  context: [answer, write]
  output: report
  description: Code puts the checked sentences together, numbers the citations and quotes each passage.
  expected_output: The report.
