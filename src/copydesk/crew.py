"""The Copydesk crew, for a CrewAI program.

    crew = CopydeskCrew(config="config").crew()
    result = crew.kickoff(inputs={"topic": "Why did profit fall?"})

Change its Agents and Tasks as you would any crew's: a change is honoured, or refused by name. See docs/crewai.md.
"""

from typing import Unpack

from copydesk.api import Folder, Hooks, RunOptions
from copydesk.interop.crew_setup import CrewSetup
from copydesk.interop.scheduled_crew import ScheduledCrew

# isort: split
from crewai import Agent, Crew, Process, Task  # after Copydesk, which switches CrewAI's telemetry off


class CopydeskCrew:
    """The agents of agents.yaml and the tasks of tasks.yaml. It takes the options of `copydesk.run`."""

    def __init__(self, config: Folder | None = None, *, hooks: Hooks | None = None, **options: Unpack[RunOptions]):  # type: ignore[misc]
        self._setup = CrewSetup({**options, "config": config}, hooks)
        self.agents_config = self._setup.config.agents
        self.tasks_config = self._setup.config.tasks
        self._agents = {name: self._make_agent(name) for name in self.agents_config}
        self._tasks = {name: self._make_task(name) for name in self.tasks_config}
        for name, task in self._tasks.items():
            task.context = [self.task(other) for other in self.tasks_config[name].context]
        self.agents = [agent for name, agent in self._agents.items() if name != self._setup.config.crew.manager]
        self.tasks = list(self._tasks.values())

    def agent(self, name: str) -> Agent:
        return self._setup.look_up("agent", name, self._agents)

    def task(self, name: str) -> Task:
        return self._setup.look_up("task", name, self._tasks)

    def crew(self) -> Crew:
        """The Crew. Its tasks run as soon as their `context` is ready, within the limits, in a run that can resume."""
        declared = self._setup.config.crew
        return ScheduledCrew(
            name="Copydesk",
            agents=list(self.agents),
            tasks=list(self.tasks),
            process=Process(declared.process),
            manager_agent=self.agent(declared.manager) if declared.manager else None,
            setup=self._setup,
        )

    def _make_agent(self, name: str) -> Agent:
        config = self.agents_config[name]
        agent = Agent(
            role=config.role,
            goal=config.goal,
            backstory=config.backstory,
            llm=self._setup.llm_of(config),
            allow_delegation=config.allow_delegation,
            verbose=config.verbose,
        )
        return self._setup.declare_agent(name, agent)

    def _make_task(self, name: str) -> Task:
        config = self.tasks_config[name]
        task = Task(
            name=name,
            description=config.description,
            expected_output=config.expected_output,
            agent=self.agent(config.agent) if config.agent else None,
            async_execution=config.async_execution,
            human_input=config.human_input,
            markdown=config.markdown,
        )
        return self._setup.declare_task(name, task)
