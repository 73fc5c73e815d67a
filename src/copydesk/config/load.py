"""From the YAML and a run's options to a checked Spec."""

from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from copydesk.config import paths
from copydesk.config.entries import DOCUMENTS, EMBEDDED, AgentSpec, CrewSpec, TaskSpec
from copydesk.config.inputs import built_in_inputs, fill
from copydesk.config.options import Options
from copydesk.config.parse import read_entries, read_entry
from copydesk.config.project import Project
from copydesk.config.spec import Spec
from copydesk.config.template import list_headings
from copydesk.config.validate import Files, validate_spec
from copydesk.config.yamlfile import Where, YamlFile, clean_name, closest, raise_problems, read_yaml
from copydesk.errors import ConfigError
from copydesk.text import one_line


@dataclass
class CrewConfig:
    """A crew as it was declared, before a run's options and inputs are applied."""

    folder: Path
    files: Files
    agents: dict[str, AgentSpec]
    tasks: dict[str, TaskSpec]
    crew: CrewSpec


def load(options: Options, project: Project | None = None) -> Spec:
    """The checked Spec. Raises one ConfigError that lists every problem, each with its file, line and fix."""
    project = project or Project()
    return resolve(read_config(options.config, project), options, project)


def read_config(given: Path | None, project: Project) -> CrewConfig:
    """Reads the YAML. Problems in single keys are kept in `files`, for `resolve` to raise with the rest."""
    try:
        folder = paths.find_config(given, project.folder)
        files = Files(*(_read(folder, name) for name in paths.FILES))
    except OSError as error:
        place = error.filename or "the current folder"
        raise ConfigError(f"Cannot read {place}: {error.strerror}. Check that you can open it.") from None
    agents, tasks = read_entries(files.agents, AgentSpec), read_entries(files.tasks, TaskSpec)
    crew = read_entry(files.crew, (), files.crew.data, CrewSpec)
    if any(() in file.faulty for file in files):  # the names in an unreadable file would all seem unknown
        raise_problems(files)
    spell_out_context(tasks)
    return CrewConfig(folder, files, agents, tasks, crew)


def resolve(config: CrewConfig, options: Options, project: Project) -> Spec:
    """Applies the options and inputs to `config`, whose entries become the Spec's, and checks the whole."""
    files, knowledge = config.files, _knowledge(options, config.folder, project)
    spec = Spec(
        agents=config.agents,
        tasks=config.tasks,
        crew=config.crew,
        options=options.model_copy(),
        config=config.folder,
        knowledge=knowledge,
        project=project,
    )
    _list_documents(spec)
    _apply_options(spec)
    problems = _fill_variables(spec, files)
    _settle_outputs(spec)
    validate_spec(spec, files)
    if spec.reads_documents and not knowledge.exists() and not spec.documents_optional:
        problems.append(f"There is no folder {knowledge}. Put your documents there, or name theirs with --knowledge.")
    raise_problems(files, problems)
    _drop_unused_agents(spec)
    _choose_models(spec)
    return spec


def _read(config: Path, name: str) -> YamlFile:
    path = paths.yaml_file(config, name)
    if path.exists():
        return read_yaml(path)
    if name != "crew":
        raise ConfigError(f"{path} is missing. Add it; `copydesk init DIR` writes one to start from.")
    return YamlFile(path, "")


def _knowledge(options: Options, config: Path, project: Project) -> Path:
    if options.knowledge:
        return options.knowledge
    if options.config:
        return paths.knowledge_of(config, project.folder)
    own_question = options.topic is not None or options.inputs or options.web or config != paths.shipped("config")
    return paths.default_knowledge(project.folder, demo=not own_question)


def _apply_options(spec: Spec) -> None:
    crew, options = spec.crew, spec.options
    crew.process = options.process or crew.process
    for limit in ("max_cost", "max_tokens", "timeout"):
        setattr(crew.limits, limit, getattr(options, limit) or getattr(crew.limits, limit))
    add_default_manager(crew, spec.agents, spec.project)


def add_default_manager(crew: CrewSpec, agents: dict[str, AgentSpec], project: Project) -> None:
    """Gives a hierarchical crew that names no manager the built-in one."""
    if crew.process == "hierarchical" and crew.manager is None:
        crew.manager = "manager"
        while crew.manager in agents:
            crew.manager = f"crew_{crew.manager}"
        agents[crew.manager] = AgentSpec(
            role="Crew Manager",
            goal="Get each task done well by the coworker best suited to it.",
            backstory="You delegate, judge what comes back, and accept it once it is what the task asks for.",
            llm=project.setting("MODEL") or next((agent.llm for agent in agents.values() if agent.llm), None),
        )


def spell_out_context(tasks: dict[str, TaskSpec]) -> None:
    """Gives each task that names no `context` the earlier tasks, as CrewAI does."""
    earlier: list[str] = []
    settled = 0  # how many of them come before the current run of asynchronous tasks
    for name, task in tasks.items():
        if "context" not in task.model_fields_set:
            context = earlier[:settled] if task.async_execution else earlier
            task.context = [*context, task.for_each] if task.for_each in tasks else context
        task.context = list(dict.fromkeys(task.context))
        earlier.append(name)
        if not task.async_execution:
            settled = len(earlier)


def _fill_variables(spec: Spec, files: Files) -> list[str]:
    """Fills in each {variable}. Returns the problems that lie in the options and so have no line."""
    given = {clean_name(name): value for name, value in spec.options.inputs.items()}
    if spec.options.topic is not None:
        given["topic"] = spec.options.topic
    inputs = built_in_inputs() | spec.crew.inputs | given
    used: dict[str, None] = {}

    def fill_template(file: YamlFile, where: Where, template: str) -> str:
        text, names = fill(template, inputs)
        for name in names:
            if name not in inputs and name not in used:
                file.report(where, _no_value(name, inputs), at=f"{{{name}}}")
            used[name] = None
        return text

    for file, entries, keys in (
        (files.agents, spec.agents, ("role", "goal", "backstory")),
        (files.tasks, spec.tasks, ("description", "expected_output", "output_file", "guardrail")),
    ):
        for name, entry in entries.items():
            for key in keys:
                if template := getattr(entry, key):
                    setattr(entry, key, fill_template(file, (name, key), template))
    for name, task in spec.tasks.items():
        if criteria := getattr(task.strategy, "criteria", None):
            criteria[:] = [fill_template(files.tasks, (name, "strategy", "criteria"), text) for text in criteria]
    for number, loop in enumerate(spec.crew.reviews):
        loop.criteria = [fill_template(files.crew, ("reviews", number, "criteria"), text) for text in loop.criteria]
    if report := spec.crew.report:
        report.outline = [  # a value of several lines must not run from the heading into its brief
            "\n".join(one_line(fill_template(files.crew, ("report", "outline", number), text)) for text in entry)
            for number, entry in enumerate(list_headings(spec))
        ]

    spec.crew.inputs = {name: inputs[name] for name in (*spec.crew.inputs, *given, *used) if name in inputs}
    spec.variables = list(used)
    return _input_problems(spec, given)


def _no_value(name: str, inputs: dict[str, str]) -> str:
    if match := closest(name, inputs, 0.8):
        return f"{{{name}}} has no value. Did you mean {{{match}}}?"
    if name == "topic":
        return "{topic} has no value. Give --topic TEXT, or set it under `inputs` in crew.yaml."
    fix = f"Give --input {name}=VALUE, or set it under `inputs` in crew.yaml. If it is plain text, write {{ {name} }}."
    return f"{{{name}}} has no value. {fix}"


def _input_problems(spec: Spec, given: dict[str, str]) -> list[str]:
    # A misspelt input would leave its default in force, and the run would answer another question.
    defaulted = [name for name in spec.variables if name in spec.crew.inputs and name not in given]
    problems = [
        f"The crew has no input `{name}`. Did you mean `{match}`?"
        for name in given
        if name not in spec.variables and (match := closest(name, defaulted, 0.8))
    ]
    already_said = "topic" in spec.variables and "topic" not in spec.crew.inputs
    if (spec.researches or "topic" in spec.variables) and not spec.question.strip() and not already_said:
        problems.append("The topic is empty. Give the question with --topic TEXT.")
    return problems


def _list_documents(spec: Spec) -> None:
    """Adds the task that `for_each: documents` stands for."""
    walkers = [task for task in spec.tasks.values() if task.for_each == DOCUMENTS]
    if walkers and DOCUMENTS not in spec.tasks:
        listing = TaskSpec(description="Code lists the documents.", expected_output="Their names.", output="documents")
        spec.tasks = {DOCUMENTS: listing, **spec.tasks}
        for task in walkers:
            task.context = list(dict.fromkeys([*task.context, DOCUMENTS]))


def _settle_outputs(spec: Spec) -> None:
    for loop in spec.crew.reviews:
        draft, revise = spec.tasks.get(loop.draft), spec.tasks.get(loop.revise or "")
        if draft and revise and "output" not in revise.model_fields_set:
            revise.output = draft.output
        if draft and revise and not revise.output_model:
            revise.output_pydantic, revise.output_json = draft.output_pydantic, draft.output_json
    for name, task in spec.tasks.items():
        if task.output_file:
            task.output_file = task.output_file.replace("\\", "/")
            if PurePosixPath(task.output_file) == PurePosixPath("report.md") and spec.unit_of(name) == spec.final_task:
                task.output_file = None  # the run writes this very text there


def _drop_unused_agents(spec: Spec) -> None:
    """An agent who never works, such as the manager of a sequential run, must not need a key or a model."""
    working = {agent for name in spec.tasks for agent in spec.agents_for(name)}
    working |= {helper for task in spec.tasks.values() for helper in task.helpers.values() if helper in spec.agents}
    if any(spec.agents[name].allow_delegation for name in working):
        working |= spec.agents.keys() - {spec.crew.manager}
    spec.crew.manager = spec.manager
    spec.agents = {name: agent for name, agent in spec.agents.items() if name in working or name == spec.manager}


def _choose_models(spec: Spec) -> None:
    chosen = (spec.options.model or "").strip()
    for agent in spec.agents.values():
        agent.llm = chosen or agent.llm or spec.project.setting("MODEL") or EMBEDDED
    if chosen:
        spec.crew.summary_llm = None  # --model promises that the documents go to no other
    is_swapped = spec.project.setting("COPYDESK_EMBEDDED_MODEL")
    if not is_swapped and any(spec.agents[name].llm == EMBEDDED for name in _writers_and_reviewers(spec)):
        spec.options.quotes_only = True


def _writers_and_reviewers(spec: Spec) -> set[str]:
    """The agents who may write or judge cited sentences."""
    names = {name for name, task in spec.tasks.items() if task.rules.is_cited}
    names |= {loop.review for loop in spec.crew.reviews if loop.draft in names}
    return {agent for name in names for agent in spec.agents_for(name)}
