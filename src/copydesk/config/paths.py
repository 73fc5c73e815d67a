"""Where a crew's YAML and documents are."""

from pathlib import Path

from copydesk.errors import ConfigError

FILES = ("agents", "tasks", "crew")


def shipped(name: str) -> Path:
    """Copydesk's own `config`, `knowledge` or `examples`: inside a wheel, else at the top of the checkout."""
    package = Path(__file__).resolve().parents[1]
    packed = package / "_shipped"
    return (packed if packed.is_dir() else package.parents[1]) / name


def default_knowledge(project: Path = Path(), demo: bool = False) -> Path:
    """The project's `knowledge/`, which may be missing. The sample is fiction, so only a demo falls back on it."""
    here = project.absolute() / "knowledge"
    return shipped("knowledge") if demo and not here.exists() else here


def yaml_file(config: Path, name: str) -> Path:
    usual, short = config / f"{name}.yaml", config / f"{name}.yml"
    if usual.exists() and short.exists():
        raise ConfigError(f"{config} holds both {usual.name} and {short.name}. Remove one.")
    return short if short.exists() else usual


def find_config(given: Path | None, project: Path = Path()) -> Path:
    """The YAML's folder. `given` is that folder, or a project made by `copydesk init` or `crewai create crew`."""
    if given is None:
        return here if _holds_crew(here := project.absolute() / "config") else shipped("config")
    folder = given.expanduser().resolve()
    if not folder.is_dir():
        raise ConfigError(f"{given} is not a folder. Give --config the folder that holds agents.yaml and tasks.yaml.")
    for candidates in ([folder], [folder / "config"], sorted(folder.glob("src/*/config"))):
        crews = [candidate for candidate in candidates if _holds_crew(candidate)]
        if len(crews) > 1:
            raise ConfigError(f"{given} holds several crews. Give --config one of: {', '.join(map(str, crews))}.")
        if crews:
            return crews[0]
    if any(folder.glob("crew.json*")):
        raise ConfigError(
            f"{given} holds a crew in CrewAI's JSON form, which Copydesk does not read. Write its agents and tasks "
            "in agents.yaml and tasks.yaml; `copydesk init DIR` starts a project with both."
        )
    for flow in sorted(folder.glob("src/*/crews")):
        if crews := [each for each in sorted(flow.glob("*/config")) if _holds_crew(each)]:
            raise ConfigError(f"{given} is a Flow. Give --config one of its crews: {', '.join(map(str, crews))}.")
    raise ConfigError(f"{given} has no agents.yaml and tasks.yaml. `copydesk init DIR` starts a project with both.")


def knowledge_of(config: Path, project: Path) -> Path:
    """The documents that came with the crew in `config`, else the project's."""
    homes = [config, config.parent]
    if config.parent.parent.name == "src":
        homes.append(config.parents[2])
    return next((home / "knowledge" for home in homes if (home / "knowledge").is_dir()), default_knowledge(project))


def _holds_crew(folder: Path) -> bool:
    return any(yaml_file(folder, name).is_file() for name in FILES)
