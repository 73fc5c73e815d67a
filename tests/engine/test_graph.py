import random
import threading
import time

import pytest

from copydesk.engine.graph import Graph


@pytest.mark.parametrize("seed", range(40))
def test_jobs_run_once_after_their_needs_within_the_width_and_none_after_a_failed_need(seed):
    rng, lock = random.Random(seed), threading.Lock()
    names = [str(number) for number in range(rng.randint(1, 30))]
    needs = {name: rng.sample(names[:at], rng.randint(0, min(at, 3))) for at, name in enumerate(names)}
    failing, width = rng.choice([None, rng.choice(names)]), rng.randint(1, 6)
    graph, running, started, peaks = Graph(width), set(), [], []

    def job(name, pause):
        with lock:
            running.add(name)
            started.append(name)
            peaks.append(len(running))
        time.sleep(pause)
        running.remove(name)
        if name == failing:
            raise LookupError(name)
        return 1 + sum(graph.results[need] for need in needs[name])

    for name in rng.sample(names, len(names)):
        graph.add(name, lambda name=name, pause=rng.random() / 1000: job(name, pause), needs[name], rng.randint(0, 3))  # noqa: B008
    if failing:
        with pytest.raises(LookupError):
            graph.run()
        assert not any(failing in needs[name] for name in started)
    else:
        assert graph.run().keys() == set(names)
    assert len(started) == len(set(started)) and max(peaks) <= width and not running
