"""Dependency graphs for property tests."""

from hypothesis import strategies as st


@st.composite
def acyclic_graphs(draw, most):
    """What each of up to `most` tasks needs, listed in any order."""
    names = [f"t{number}" for number in range(draw(st.integers(1, most)))]
    needs = {
        name: draw(st.lists(st.sampled_from(names[:at]), max_size=3, unique=True)) if at else []
        for at, name in enumerate(names)
    }
    return {name: needs[name] for name in draw(st.permutations(names))}
