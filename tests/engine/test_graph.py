import threading
import time
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.graphs import acyclic_graphs

from copydesk.engine.graph import Graph


@settings(max_examples=60)
@given(acyclic_graphs(30), st.integers(1, 6), st.data())
def test_jobs_run_once_after_their_needs_within_the_width_and_none_after_a_failed_need(needs, width, data):
    failing = data.draw(st.none() | st.sampled_from(sorted(needs)))
    graph, lock, running, started, peaks = Graph(width), threading.Lock(), set(), [], []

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

    for name in needs:
        pause, priority = data.draw(st.tuples(st.floats(0, 0.001), st.integers(0, 3)))
        graph.add(name, partial(job, name, pause), needs[name], priority)
    if failing:
        with pytest.raises(LookupError):
            graph.run()
        assert not any(failing in needs[name] for name in started)
    else:
        assert graph.run().keys() == needs.keys()
    assert len(started) == len(set(started)) and max(peaks) <= width and not running
