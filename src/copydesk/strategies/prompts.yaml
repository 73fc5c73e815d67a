# What each turn of a strategy is asked. The task comes first, so that a provider can cache it. What changes from turn
# to turn (steps, attempts, lessons) reaches the agent as labelled context.

task: |-
  {task}

  The finished task must give: {expected}

split:
  description: |
    Do not do the task yet. Split it into the fewest steps that will do, {most} at most, in order. Each step must end in
    a result that can be checked, such as a figure, a list or a decision. Leave out writing the final answer.
  expected_output: The steps, each with its action and its expected result.

plan:
  description: |
    Do not do the task yet. Plan it in the fewest steps that will do, {most} at most. Leave out writing the final answer.
    The steps are numbered in order from {first}. Under `needs`, give the numbers of the earlier steps whose results a
    step must see: steps that don't need each other run at the same time. Under `reads`, name the material that it must
    see, out of: {material}. Whoever does a step sees only the task, that step and what you name. Their tools: {tools}.
    If you are shown steps that failed, plan only what remains, by another way, or give no steps if there is none.
  expected_output: The steps, each with its action, its expected result, what it needs and what it reads.

step:
  description: |
    Do only the part of this task that is given under "Your step". Show the working, then the result, and check it
    against what the step expects. If you lack what you need, don't guess: say what is missing, with `achieved` false.
  expected_output: The step's result, and whether it is what the step expects.

combine:
  description: |
    The steps of this task have been worked. Write the one finished answer from their results, for a reader who will not
    see the steps. If a step failed and nothing made up for it, say what is missing and don't fill the gap.

propose:
  description: |
    Work towards the answer one thought at a time. Propose {count} different thoughts that could come next, each a
    single concrete step on from "The path so far", if there is one. Under `state`, say briefly where things would then
    stand, in words that make sense without the path. If a thought completes the task, give the whole finished answer
    under `answer`; otherwise null. This is thought {level} of at most {depth}, and the last must complete the task.
  expected_output: The thoughts.

score:
  description: |
    Do not do the task. Judge each candidate on its own, from 0 to 1. For an unfinished one, score how likely it is to
    lead to a good answer. For one with an answer, check that answer: 1 is right and complete, 0 is wrong.
  expected_output: A short reason and a score for each candidate.

conclude:
  description: |
    Finish the task from "The path so far", the most promising that was found. Say so if it leads to no answer.

react:
  description: |
    Work in rounds, {rounds} at most: say in a sentence what you need next, call tools, and read what they return. Make
    calls that don't depend on each other in the same round. After an error, change the call. Don't repeat a call.
    Take facts from the tools, and claim no action that a tool did not confirm. Answer as soon as you can.

take_over:
  description: |
    A colleague stopped short of an answer. Finish the task from what they observed, and don't repeat what they did.

trial:
  description: |
    If you are given lessons, use those that apply. If you are given an earlier attempt, mend what the reflections on it
    name and keep what was right. Give only the finished work.

evaluate:
  description: |
    Do not do the task. Check "The attempt" against each criterion, using the material that you are given. Say exactly
    what falls short, quoting it, and score from 0 (broken) to 1 (fully met). Any real breach scores 0.5 or less.

    {criteria}
  expected_output: A short reason and a score for each criterion.

reflect:
  description: |
    Do not do the task. Your attempt fell short. Under `reflection`, say why, and what exactly you will change in the
    next attempt. Under `lesson`, give one sentence that would prevent this fault in other tasks of the kind, with no
    names or other details of this case.
  expected_output: The reflection and the lesson.
