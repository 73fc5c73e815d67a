# The methods are code's, so code explains them, whatever the crew's own YAML says.

methods: |-
  `files`: all that the section needs and few others: each party, period and version, and whatever may amend, replace
  or end them, such as an annex or a mail. A folder or a pattern with * stands for many, and an empty list for all.
  `method`:

method_search: |-
  - "search": the researcher reads the passages that match `queries` best. For particular facts, figures and reasons.
    Give a query for each thing that is needed, in the words that its table row, heading or sentence would have.
method_query: |-
  - "query": the researcher runs SQL over the files' tables. For any total, count, ranking or list over many rows.
method_each: |-
  - "each": your `columns` are asked of every file, and code filters, sorts, counts and adds the answers. For "which",
    "how many", "compare all" and "summarise" over many documents. Ask for what names each one, and for plain values
    (the date itself, not whether it is this year). Give `queries` too.
search_is_partial: |-
  A search sees a few passages and short tables, so it gives no complete list or total over more than that.

name_language: >-
  Under `language`, name in English the language that the question is written in, whatever the documents' is, or the one
  that it asks for. Write the title, headings and questions in that language.

guess_language: The question seems to be in {language}.

no_passages: The question's own words found none. Other words or languages may.

title: '`title` names the subject of the report in a few words, and states no finding.'

template: |-
  The sections are fixed, whatever else you were told of their number. Under each of these keys, give the question that
  its heading must answer for this report, and where and how to look:
  {headings}

requests: |-
  Make `requests` only if something essential is missing, and all at once; you will then pick again. `files` are names
  or patterns with *, or empty for all.

request_search: '- "search": `text` is keywords.'
request_phrase: '- "phrase": `text` is exact words.'
request_page: '- "page": `text` is a page or a range, such as 12-13, of one file.'
request_section: '- "section": `text` is a heading in one file.'
request_next: '- "next": `text` is the id of a line to read on from.'
request_sql: |-
  - "sql": `text` is one SQLite SELECT. Use it for any total, count, ranking or list over a table's rows: never work those
    out from the rows that you see. Its rows go straight to the writer, with your picks, unless you set `see_results`.

no_requests: There is no further request. Pick from these lines, and name what is still missing.

amendments: 'Where documents differ because one amends or replaces another, pick both lines: that is no conflict.'

for_others: 'Pick too any line that plainly answers another section.'

focus: |-
  The planner's leads: {queries}
  Pick only the lines that answer this: {question}

more_matched: More passages matched than you see; a search gives only new ones.

manager_round: These are your picks so far. Do what the manager asks, by `requests`, and keep the picks that still serve.

strategy: |-
  For now, work in prose, and use the tools to look further. Name each line that you rely on by its id, as [12].

strategy_result: What you have found, with the id of each line that the section needs.

extract: |-
  Answer the same questions about each document below, from that document alone.
  {questions}
  Under `rows`, answer every question for every document: the value, then the ids of the few lines of that document that
  state it, as "2024-03-15 [12]". If the document does not say, or the question does not apply to it, give "".
  A number is plain digits, in full, such as 1250000.5. A date is YYYY-MM-DD, or YYYY-MM, or YYYY. A yes or no is "yes" or
  "no". Keep text short, and in the document's own words where you can. If you work a value out, cite all that it
  rests on and add the arithmetic, as "2025-09-15 [12, 14] = 2024-03-15 + 18 months".
  `amends` has the ids of any lines by which a document changes, extends, replaces or ends another document.

extract_result: A row for each document.

select: |-
  The same questions were put to each document, and you see the table of answers. Say what the section needs of it, and
  code will filter, sort, count and add. Do none of that yourself.
  - `corrections`: where a later document changes a cell, by extending, amending or ending what the row describes, give
    the row, the column, the value that now holds, and the ids of the lines that say so.
  - `leave_out`: the rows that are not of the kind asked about, such as an amendment or a cover letter.
  - `selections`: each gives a count, and the total, mean, lowest and highest of each column of numbers. All its
    conditions must hold; none means every row. Set `list_rows` if the report should print the rows. Columns go by
    their numbers, and `group_by`, `sort_by` and `first` are 0 unless they are needed.
  - `picks`: ids of any other numbered lines that the section needs.
  - `missing`: any part of the section's question that the table cannot answer, as a short question.

  The user's question: {question}

select_result: The selections that answer the section's question.

after_research: |-
  {outline}
  It was researched by the method "{method}", in {files}.
  `{researcher}` can search again in other words or files, read on, and query tables.{planner}
  Accept if the evidence answers the section's question, or if the documents are unlikely to hold what is missing. Don't
  accept a list, count, total or superlative that rests on a search of only some passages.

planner_can: " `{planner}` sees the whole folder, and can plan the section again with other files, or have every document read."

plan_again: Plan exactly one section, to take the place of the one that the manager sent back.
