# Reflexion: the reply is tried again until it keeps to the policy. `copydesk lessons` shows what was learnt.
reply:
  agent: support
  context: []
  sources: 6
  strategy:
    name: reflexion
    evaluator: auditor
    criteria:
      - It offers what the refund policy gives in this case, and nothing more.
      - It says what the customer must do next, and how long it will take.
      - It is courteous, acknowledges the trouble, and is under 150 words.
  description: |
    Reply to this customer, keeping to the refund policy.

    {message}
  expected_output: The reply, ready to send.
