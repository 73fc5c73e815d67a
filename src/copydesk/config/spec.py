"""What the three YAML files and a run's options can say."""

from decimal import Decimal
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, InstanceOf, field_validator

from copydesk.config.addresses import Address
from copydesk.config.outputs import OUTPUT_RULES, OutputKind, OutputRules
from copydesk.config.project import Project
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
FollowUpKind = Literal["ask", "revise"]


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


class Options(Strict):
    """What a person may choose for one run. None leaves the choice to the YAML or the default."""

    topic: str | None = None
    inputs: dict[str, str] = {}
    process: Process | None = None
    model: str | None = None
    config: Path | None = None
    knowledge: Path | None = None
    files: list[str] | None = None
    output: Path | None = None
    concurrency: int = Field(16, gt=0, le=256)
    max_cost: Decimal | None = Field(None, gt=0)
    max_tokens: int | None = Field(None, gt=0)
    timeout: float | None = Field(None, gt=0)
    quotes_only: bool = False
    web: bool = False
    language: str | None = None
    words: int | None = Field(None, ge=50, le=20_000)
    format: Literal["docx", "pdf"] | None = None
    approve_plan: bool = False
    allow_side_effects: bool = False

    @field_validator("config", "knowledge", "output")
    @classmethod
    def _make_absolute(cls, path: Path | None) -> Path | None:
        try:
            return path and path.expanduser().resolve()
        except RuntimeError as error:
            raise ValueError(f"{path} is not a usable path: {error} Check it") from None

    @field_validator("topic", "language", "inputs", mode="before")
    @classmethod
    def _decode(cls, value: Any) -> Any:
        """Bytes of the command line that the locale could not read are taken as UTF-8."""
        if isinstance(value, dict):
            return {cls._decode(name): cls._decode(text) for name, text in value.items()}
        try:
            return value.encode(errors="surrogateescape").decode() if isinstance(value, str) else value
        except UnicodeError:
            raise ValueError("This is not UTF-8 text. Set the terminal to UTF-8, or use --inputs FILE") from None


class FollowUp(Strict):
    """What a run asks of a finished one."""

    kind: FollowUpKind
    earlier: Path  # that run's folder
    request: str  # the question or the instruction, as the user gave it
    first_question: str = ""  # what was filled in for {topic} when the YAML was read


class Spec(Strict):
    """A checked crew, with the options applied. A run saves it, so it holds no secret.

    Variables are filled in, each `context` is spelt out, each agent has its `llm`, and `crew` holds the process,
    inputs and limits in force. A hierarchical crew's manager is among `agents`. Paths are absolute.
    """

    agents: dict[str, AgentSpec]
    tasks: dict[str, TaskSpec]
    crew: CrewSpec
    options: Options
    config: Path
    knowledge: Path
    document: Path | None = None  # set when the run verifies this file instead of doing the tasks
    follow_up: FollowUp | None = None  # set when the run goes on from a finished one
    variables: list[str] = []  # the inputs that the YAML asks for
    project: InstanceOf[Project] = Field(
        default_factory=Project, exclude=True, repr=False
    )  # never saved: it holds keys

    @property
    def question(self) -> str:
        return self.crew.inputs.get("topic", "")

    @property
    def manager(self) -> str | None:
        """Who manages this run. crew.yaml may name a manager that a sequential run leaves idle."""
        return self.crew.manager if self.crew.process == "hierarchical" else None

    @property
    def final_task(self) -> str:
        """The task whose output is the run's result: the cited report, else the last task or the draft of its loop."""
        reports = (name for name, task in self.tasks.items() if task.rules.is_result)
        return next(reports, None) or self.unit_of(next(reversed(self.tasks)))

    @property
    def researches(self) -> bool:
        """Whether code searches the documents for the topic."""
        return any(task.rules.searches for task in self.tasks.values())

    @property
    def reads_documents(self) -> bool:
        tools = {tool for name in self.tasks for tool in self.tools_for(name)} - self.crew.tools.keys()
        handed = self.researches or any(task.sources or task.output == "documents" for task in self.tasks.values())
        return handed or not tools.isdisjoint(DOCUMENT_TOOLS)

    @property
    def documents_optional(self) -> bool:
        """With the web on, a run can do without documents, unless their folder was named."""
        return self.options.web and not self.options.knowledge

    def loop_of(self, task_name: str) -> ReviewLoop | None:
        return next((loop for loop in self.crew.reviews if task_name in loop.tasks), None)

    def unit_of(self, task_name: str) -> str:
        """The unit that a task runs in: its review loop, under the name of the draft, or else the task itself."""
        loop = self.loop_of(task_name)
        return loop.draft if loop else task_name

    def tasks_in_unit(self, task_name: str) -> list[str]:
        loop = self.loop_of(task_name)
        return loop.tasks if loop else [task_name]

    def units(self) -> dict[str, list[str]]:
        """Each unit, with the units that it waits for."""
        unit = {name: loop.draft for loop in self.crew.reviews for name in loop.tasks}
        needs: dict[str, dict[str, None]] = {}
        for name, task in self.tasks.items():
            needs.setdefault(unit.get(name, name), {}).update({unit.get(other, other): None for other in task.context})
        return {name: [other for other in others if other != name] for name, others in needs.items()}

    def manager_judges(self, task_name: str) -> bool:
        """Whether the manager judges the result. Where code, a strategy or a reviewer does, that would only cost."""
        task = self.tasks[task_name]
        is_checked = task.strategy or task.output_model or (self.loop_of(task_name) and task.agent)
        return bool(self.manager and task.rules.is_free_text and not is_checked)

    def agents_for(self, task_name: str) -> list[str]:
        """The task's agent or, where it names none, all whom the manager may choose."""
        task = self.tasks[task_name]
        if task.rules.by_code:
            return []
        return [task.agent] if task.agent else [name for name in self.agents if name != self.crew.manager]

    def max_iter(self, task: TaskSpec, agent: str, default: int = DEFAULT_MAX_ITER) -> int:
        """How many rounds of tool calls this agent has in one turn of the task."""
        return task.limits.max_iter or self.agents[agent].max_iter or self.crew.limits.max_iter or default

    def tools_of(self, task: TaskSpec, agent: str) -> list[str]:
        """What this agent has in one turn: the task's tools replace its own."""
        return (self.agents[agent].tools or task.default_tools) if task.tools is None else task.tools

    def tools_for(self, task_name: str) -> list[str]:
        """All that may be used in the task. An agent who takes over as its fallback brings its own."""
        task = self.tasks[task_name]
        owners = [*(self.agents_for(task_name) if task.tools is None else []), task.helpers.get("fallback", "")]
        return [
            *(task.default_tools if task.tools is None else task.tools),
            *(tool for name in owners if name in self.agents for tool in self.agents[name].tools),
        ]
