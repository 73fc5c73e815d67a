"""The command line in a process of its own, forked from one that has done the slow imports once."""

import multiprocessing
import os
import resource
import signal
import sys
from importlib import import_module
from pathlib import Path

from copydesk.cli import main
from copydesk.llm.provider import warm_up

FORKS = multiprocessing.get_context("forkserver")


def start(*args, largest_file=None):
    """What it prints goes to child.log."""
    FORKS.set_forkserver_preload([__name__])
    tests = Path(__file__).parents[1]
    os.environ |= {"PYTHONPATH": f"{tests}{os.pathsep}{tests.parent / 'src'}", "PRELOAD_COPYDESK": "1"}
    process = FORKS.Process(target=_run, args=(list(map(str, args)), dict(os.environ), largest_file), daemon=True)
    process.start()
    return process


def _run(args, environment, largest_file):
    for name in os.environ.keys() & {"MODEL", "OPENAI_BASE_URL", "OPENAI_API_KEY"}:
        del os.environ[name]
    os.environ |= environment
    log = os.open("child.log", os.O_WRONLY | os.O_CREAT | os.O_TRUNC)
    os.dup2(log, 1)
    os.dup2(log, 2)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if largest_file:
        resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file))
    sys.argv = ["copydesk", *args]
    sys.exit(main())


if os.environ.get("PRELOAD_COPYDESK"):
    warm_up()
    for module in ("copydesk.agents.team", "copydesk.api", "copydesk.render.html"):
        import_module(module)
