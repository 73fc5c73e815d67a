"""The options of each strategy."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

REACT_ROUNDS = 10
SCORED_TOGETHER = 8  # thoughts in one call, so that the task and its context are not paid for once a thought


class StrategyOptions(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)


class ChainOfThought(StrategyOptions):
    name: Literal["chain_of_thought"]
    max_steps: int = Field(5, gt=0, le=20)


class TreeOfThoughts(StrategyOptions):
    name: Literal["tree_of_thoughts"]
    proposals: int = Field(3, gt=0, le=50, description="Next thoughts for each path.")
    width: int = Field(2, gt=0, le=20, description="Paths kept at each level.")
    depth: int = Field(4, gt=0, le=10)
    good_enough: float = Field(0.9, ge=0, le=1, description="A finished path with this score ends the search.")
    scorer: str | None = Field(None, description="An agent, or a module:function. Left out: the task's agent.")


class React(StrategyOptions):
    name: Literal["react"]
    max_iter: int | None = Field(None, gt=0, le=100, description="Left out: the limit set elsewhere, or 10.")
    fallback: str | None = Field(None, description="An agent, or `human`, who takes over at the bound.")


class PlanAndExecute(StrategyOptions):
    name: Literal["plan_and_execute"]
    planner: str | None = Field(None, description="An agent. Left out: the task's agent.")
    max_steps: int = Field(7, gt=0, le=7)
    retries: int = Field(2, ge=0, le=5)
    max_replans: int = Field(2, ge=0, le=5)


class Reflexion(StrategyOptions):
    name: Literal["reflexion"]
    evaluator: str | None = Field(None, description="An agent, or a module:function. Left out: the task's agent.")
    criteria: list[str] = Field([], description="Left out: the task's expected output.")
    max_trials: int = Field(5, gt=0, le=10)
    good_enough: float = Field(0.8, ge=0, le=1)


Strategy = Annotated[ChainOfThought | TreeOfThoughts | React | PlanAndExecute | Reflexion, Field(discriminator="name")]
