import json
import random

from tests.support.logs import added, session_with, story_of
from webmcp_inspector.browser.observe.reports import ReportReader
from webmcp_inspector.lint.diff import changes_between
from webmcp_inspector.lint.linter import findings_of
from webmcp_inspector.schema.example import example
from webmcp_inspector.schema.fields import Field
from webmcp_inspector.schema.validate import validate

ODD = [
    None,
    True,
    0,
    -1,
    1e308,
    10**30,
    "",
    "t",
    "#",
    "#/properties/a",
    "object",
    "(",
    "\ud800",
    [],
    {},
    ["a"],
    [{}],
    [[]],
    "document",
]


def test_fuzzed_probe_reports_break_nothing():
    kinds = [
        "started",
        "settled",
        "aborted",
        "rejected",
        "exposed",
        "read",
        "polyfill-tools",
        "polyfill-toolchange",
        "polyfill-result",
    ]
    session, chance = session_with(), random.Random(1)
    reader = ReportReader("top", session.log.append, lambda _: None, lambda *_: None)
    values = [
        *ODD,
        "Completed",
        [{"name": "t", "description": "", "schema": "{"}],
        [{"name": "", "description": "", "schema": "[" * 999}],
    ]
    for at in range(20_000):
        report = [chance.choice(kinds), *chance.choices(values, k=chance.randrange(6))]
        reader.read(json.dumps([at, [["probe", at, json.dumps(report)]]]), at)
    assert len(session.log.events) > 300
    story_of(session.state)


def test_fuzzed_schemas_give_an_example_and_a_verdict():
    words = "type enum const $ref anyOf oneOf allOf not if then required items prefixItems properties patternProperties additionalProperties minimum maximum multipleOf minLength minItems pattern format default examples dependentRequired".split()  # noqa: SIM905
    chance = random.Random(1)

    def schema(depth):
        def part():
            inner = [schema(depth - 1), [schema(depth - 1)], {"a": schema(depth - 1)}] if depth else []
            return chance.choice(chance.choice([ODD, ["string", "array", "integer", 3], inner or ODD]))

        return {word: part() for word in chance.sample(words, 2)}

    for _ in range(400):
        raw = {"properties": {"a": schema(2)}, **schema(1)}
        root = Field.root(raw)
        sample = example(root)
        assert isinstance(sample, dict), raw
        validate(root, sample)
        findings_of(session_with(added(1, "t", raw)).state)
        changes_between(
            *(session_with(added(1, "t", each)).state.tools() for each in (raw, {"properties": {"a": schema(2)}}))
        )
