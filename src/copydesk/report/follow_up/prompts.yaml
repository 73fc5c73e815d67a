ask: |-
  The user has read the answers in the conversation below, and now asks: {request}
  - `language`: the ISO 639-1 code of the language in which the user now asks, or wants the answer.
  - `question`: the same question, written out so that it is clear without the conversation. Name the parties, periods
    and measures that it takes over from there. Add nothing else.
  - `picks`: the ids of the numbered lines that the answer needs, most important first, and no more than 16 but for a
    list. The writer sees only your picks, and not the conversation. See that each is of the right party and period.
  - `conflicts`: groups of lines that give different figures or accounts for the very same thing.
  - `missing`: only if you see every document in full: any part of the question that none answers, as a short question.
  - `sections`: none if your picks answer the whole question. Otherwise exactly one, which says where to look
    for the rest. A total, count or complete list that the lines do not state needs one.
  - `title`: the subject of the answer in a few words, with no finding and no figure.
  - `words`: how long the answer should be: about 60 for a fact, and at most {words}.

ask_result: The question in full, the lines that answer it, and a section only if more must be looked for.

ask_sql: >-
  If a query of these tables gives what is needed, write it under `sql` and give no section for it: its rows go to the
  writer. Otherwise leave `sql` empty.

sift: |-
  The evidence is all that a search found, and most of it may be beside the point. Use only lines of the right party and
  period. Under `conflicts` give any groups of ids that differ about the very same thing, unless one amends the other.
  Under `missing` give any essential part of the question that no line answers, as a short question, and write nothing of it.

look_further: |-
  If something essential is missing, first make all your `requests` and write nothing: you will be asked again, with the
  results. Otherwise make none. `files` are names or patterns with *, or empty for all.

sql: '- "sql": `text` is one SQLite SELECT. Use it for any total, count, ranking or list over a table''s rows.'

answer: >-
  This is the whole answer to a follow-up question. Start with the direct answer, name who and what it is about, and
  stop when every part of the question is answered.

edit: |-
  The user wants the report below changed: {request}
  Say what is to be done to it, and no more than they ask. A writer will do it.
  - `sections`: for each numbered section an `action`: "keep", "rewrite" or "drop". Keep what the user's words do not
    touch. Only for "rewrite": `change` tells the writer what to do, `words` is the length that it should then have, and
    `look_for` is a question for a researcher, if it needs facts that the report does not have. A table, a chart or a
    list is added by rewriting the one section where it belongs. Give a `new_heading` only if it is to change.
  - `added`: new sections, each with the question that it answers and the number of the section that it comes `after`.
  - `order`: every number in its new order, only if sections are to move.
  - `new_title`: only if the title is to change.
  - `settled`: the points that are to go: those about what is dropped, and questions that new research is to answer.
  - `translate_to`: an ISO 639-1 code, only if the user asks for another language. Then translate the title, every
    heading and the `open_questions` yourself. The sections' text is translated without your asking.
  - `remark`: if nothing is to be done, or something cannot be, tell the user why in one sentence, in their language.
  A heading or a title names a subject in a few words. It states no finding and no figure, unless the user dictates it.

edit_result: What is to change, with everything else left empty.

rewrite: |-
  This section has been written already, and the user now asks of the report: {request}
  {change}
  Give the whole section as it should now be, with its lists and tables. Copy whatever need not change word for word,
  with the same `cites`.

add: 'The user asks for this section to be added to a finished report: {request}'

translate: Translate it into {language}, sentence by sentence, tables too. A translation has no quotation marks.

kept_table: Code keeps the section's table of {rows} rows, which you are not shown. Don't give it again.

same_length: Say all that the section says, and no more.

translate_table: |-
  Translate each numbered text into {language}. They are the headers and cells of a table whose columns are: {headers}
  Keep names and codes as they are, and every figure's value. Add nothing, and use no quotation marks.

translate_table_result: Each text's translation, under its number.

update: >-
  The documents have changed since it was written, and what they no longer say has been taken out of it. Say what
  the evidence now shows on those points, and correct whatever it overrides.

update_question: 'What do the documents now say on this: {subject}? The report said: {lost}'

research: 'The report is written already. Plan exactly one section, only to answer this: {question}'
