reply: {description: Answer the refund request., expected_output: A reply, agent: writer, strategy: reflexion}
