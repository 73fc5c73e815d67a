"""What the three YAML files can say: an agent, a task, and the crew's settings."""

from decimal import Decimal
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from copydesk.config.addresses import Address
from copydesk.config.outputs import OUTPUT_RULES, OutputKind, OutputRules
from copydesk.config.strategies import Strategy
from copydesk.config.tool_secrets import CommandArguments, KeywordArguments
from copydesk.config.user_code import is_reference

EMBEDDED = "embedded"

DOCUMENT_TOOLS = ("search_documents", "read_file", "sql")
WEB_TOOLS = ("web_search", "read_page")
BUILT_IN_TOOLS = (*DOCUMENT_TOOLS, "calculator", *WEB_TOOLS)

DEFAULT_SOURCES = 8
DEFAULT_MAX_ITER = 15
DOCUMENTS = "documents"  # what `for_each` may name without a task of that name
NO_ITEMS = "The list of items was empty."

Process = Literal["sequential", "hierarchical"]
ReasoningEffort = Literal["none", "minimal", "low", "medium", "high", "xhigh"]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)


class Limits(Strict):
    max_cost: Decimal | None = Field(None, gt=0, description="US dollars.")
    max_tokens: int | None = Field(None, gt=0, description="Prompt and output tokens together.")
    timeout: float | None = Field(None, gt=0, description="Seconds of wall time.")
    max_iter: int | None = Field(None, gt=0, description="Rounds of tool calls in one turn of an agent.")


class Prices(Strict):
    """A model's prices, in US dollars for a million tokens."""

    input: Decimal = Field(ge=0)
    output: Decimal = Field(ge=0)
    cached_input: Decimal | None = Field(None, ge=0)


class Endpoint(Strict):
    model: str = Field(description="LiteLLM's name for the model.")
    base_url: Address | None = None
    api_key_env: str | None = Field(None, description="The variable that holds the key.")
    prices: Prices | None = None
    context_window: int | None = Field(None, gt=0)
    max_output_tokens: int | None = Field(None, gt=0)
    max_rpm: int | None = Field(None, gt=0)
    call_timeout: float | None = Field(None, gt=0, description="Seconds that one call may take in all.")
    reasoning_effort: ReasoningEffort | None = Field(None, description="How hard a model that reasons thinks.")
    small: bool | None = Field(None, description="Have it write and review one sentence a call.")
    fallbacks: list[str] = Field([], description="Models to try, in order, when this one fails.")


class Currency(Strict):
    code: str
    per_usd: Decimal = Field(gt=0)


class McpServer(Strict):
    command: str | None = None
    args: CommandArguments = []
    env: list[str] = Field([], description="Names of the variables to pass on.")
    url: Address | None = None


class ToolSpec(Strict):
    """A tool of crew.yaml: one of `function`, `crewai` and `mcp`."""

    function: str | None = Field(None, description="module:function, beside the YAML or installed.")
    crewai: str | None = Field(None, description="A class of crewai-tools.")
    args: KeywordArguments = Field({}, description="Arguments for that class.")
    mcp: McpServer | None = None
    side_effects: bool = Field(False, description="Ask a person before each use.")


class AgentSpec(Strict):
    role: str = Field(min_length=1)
    goal: str
    backstory: str
    llm: str | None = Field(None, description="A LiteLLM model, or a name under `models` in crew.yaml.")
    temperature: float | None = Field(None, ge=0, le=2)
    max_tokens: int | None = Field(None, gt=0, description="The output limit of one reply.")
    reasoning_effort: ReasoningEffort | None = Field(None, description="How hard its model thinks, if it reasons.")
    tools: list[str] = []
    allow_delegation: bool = False
    max_iter: int | None = Field(None, gt=0)
    max_rpm: int | None = Field(None, gt=0)
    max_execution_time: float | None = Field(None, gt=0, description="Seconds for one task.")
    verbose: bool = False


class TaskSpec(Strict):
    description: str = Field(min_length=1)
    expected_output: str
    name: str | None = Field(None, description="A title, which `copydesk check` shows.")
    agent: str | None = None
    context: list[str] = Field([], description="The tasks whose outputs this one receives. Left out: all earlier.")
    for_each: str | None = Field(
        None, description="An earlier task whose output is a list or an outline, or `documents`."
    )
    output: OutputKind = "text"
    files: list[str] | None = Field(None, description="For `output: documents`: names, folders or patterns with *.")
    sources: int = Field(0, ge=0, le=100, description="How many passages of the documents the task is handed.")
    strategy: Strategy | None = None
    tools: list[str] | None = Field(None, description="Replaces the agent's tools.")
    limits: Limits = Field(default_factory=Limits)
    output_file: str | None = Field(None, description="A path inside the run folder.")
    markdown: bool = False
    guardrail: str | None = Field(None, description="A rule in words, or a module:function.")
    guardrail_max_retries: int = Field(3, ge=0, le=10)
    async_execution: bool = False
    human_input: bool = False
    output_pydantic: str | None = Field(None, description="module:Class, a pydantic model that the output must fit.")
    output_json: str | None = Field(None, description="The same, given to Python as a dict.")
    callback: str | None = Field(None, description="A module:function that is given the finished TaskOutput.")

    @property
    def rules(self) -> OutputRules:
        return OUTPUT_RULES[self.output]

    @property
    def default_tools(self) -> list[str]:
        """What a strategy may use to do research, if its agent has no tools."""
        return ["search_documents", "read_file"] if self.strategy and self.rules.searches else []

    @property
    def output_model(self) -> str | None:
        return self.output_pydantic or self.output_json

    @property
    def helpers(self) -> dict[str, str]:
        """Whom the strategy calls on, by option: an agent, a module:function or `human`."""
        options = ("scorer", "evaluator", "planner", "fallback")
        return {option: helper for option in options if (helper := getattr(self.strategy, option, None))}

    @property
    def python_references(self) -> list[str]:
        """Each `module:name` that the task runs or loads."""
        perhaps = filter(is_reference, (self.guardrail, *self.helpers.values()))  # or words, or an agent
        return list(filter(None, (*perhaps, self.callback, self.output_model)))


class ReviewLoop(Strict):
    draft: str = Field(description="The task that produces.")
    review: str = Field(description="The task that reviews it.")
    revise: str | None = Field(None, description="The task that revises it. Left out: the draft's task again.")
    max_revisions: int = Field(2, ge=0, le=10)
    criteria: list[str] = []
    min_findings: int = Field(0, ge=0, le=20)

    @property
    def tasks(self) -> list[str]:
        return [self.draft, self.review, *([self.revise] if self.revise else [])]


class ReportTemplate(Strict):
    """What every report of a crew has in common."""

    outline: list[str] = Field(
        [],
        description="Headings that all appear, in this order. Write `Heading: what belongs under it` to say more.",
        json_schema_extra={"items": {"type": ["string", "object"]}},
    )
    reference_docx: str | None = Field(None, description="A Word file beside the YAML, for its styles and letterhead.")


class CrewSpec(Strict):
    process: Process = "sequential"
    manager: str | None = Field(None, description="The agent who manages. Left out: a built-in one.")
    max_delegations: int = Field(8, gt=0, le=100, description="For one task.")
    inputs: dict[str, str] = {}
    reviews: list[ReviewLoop] = []
    models: dict[str, Endpoint] = {}
    summary_llm: str | None = Field(None, description="A cheap model that shortens long conversations.")
    tools: dict[str, ToolSpec] = {}
    limits: Limits = Field(default_factory=Limits)
    currency: Currency | None = None
    report: ReportTemplate | None = None
