facts: {agent: writer, sources: 3, description: "Do facts. Sum up {topic}.", expected_output: Text.}
points: {agent: editor, output: list, description: Do points., expected_output: A list.}
note: {agent: editor, context: [points], for_each: points, description: Do note., expected_output: Text.}
memo: {agent: editor, context: [facts, note], description: Do memo., expected_output: Text.}
check: {agent: editor, context: [memo], description: Do check., expected_output: Findings.}
letter: {agent: editor, context: [memo], description: Do letter., expected_output: Text.}
