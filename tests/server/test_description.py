"""The API against its own OpenAPI description. `API_EXAMPLES=200` tries harder."""

import os

import schemathesis
from hypothesis import given, settings, strategies
from schemathesis.specs.openapi import checks

CHECKS = [
    schemathesis.checks.not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]
EXAMPLES = int(os.environ.get("API_EXAMPLES", 3))


def test_every_answer_is_as_described(api):
    # Generated choices of model never reach a provider: the fixture's own are in the environment, which wins.
    description = api.get("/openapi.json").json()
    schema = schemathesis.openapi.from_dict(description)
    real = {"id": api.finish(api.start())["id"], "name": "q1-2027-plan.md", "number": 1}
    modes = strategies.sampled_from(list(schemathesis.GenerationMode))
    answered = set()

    def try_out(operation):
        @settings(max_examples=EXAMPLES)
        @given(
            is_real=strategies.booleans(), case=modes.flatmap(lambda mode: operation.as_strategy(generation_mode=mode))
        )
        def call(is_real, case):
            if is_real and case.method != "DELETE":
                case.path_parameters |= {name: real[name] for name in case.path_parameters.keys() & real.keys()}
            headers = {"Authorization": api.headers["authorization"]}
            response = case.call_and_validate(base_url=api.access.local, headers=headers, checks=CHECKS)
            answered.add(response.status_code)

        call()

    for operation in schema.get_all_operations():
        try_out(operation.ok())
    assert {200, 404, 422} <= answered
