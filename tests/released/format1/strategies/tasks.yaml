chain: {agent: writer, context: [], strategy: chain_of_thought, description: Do chain., expected_output: Text.}
tree: {agent: writer, context: [], strategy: tree_of_thoughts, description: Do tree., expected_output: Text.}
act: {agent: writer, context: [], strategy: react, tools: [sql, read_file, calculator], description: Do act., expected_output: Text.}
steps: {agent: writer, context: [], strategy: plan_and_execute, description: Do steps., expected_output: Text.}
trial: {agent: writer, context: [], strategy: reflexion, description: Do trial., expected_output: Text.}
memo: {agent: writer, guardrail: It is polite., description: Do memo., expected_output: Text.}
check: {agent: editor, context: [memo], description: Do check., expected_output: Findings.}
letter: {agent: editor, context: [memo], description: Do letter., expected_output: Text.}
