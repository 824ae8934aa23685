import json
import random
from pathlib import Path

import jsonschema_rs
import pytest
from hypothesis import given, settings, strategies as st

from tests.support.strategies import json_values, texts
from webmcp_inspector import jsontext
from webmcp_inspector.errors import BadInput
from webmcp_inspector.walkthrough.file.addresses import Addresses
from webmcp_inspector.walkthrough.file.document import Walkthrough
from webmcp_inspector.walkthrough.file.matching import mismatch, value_at
from webmcp_inspector.walkthrough.file.steps import json_schema
from webmcp_inspector.walkthrough.file.variables import escaped, filled

ROOT = Path(__file__).parents[2]
VERSION_1 = ROOT / "tests" / "stored" / "walkthrough-v1.yaml"
COMMENTED = """\
# About this file
version: 1
steps:
  # First
  - call: a   # why
    input:
      # inside
      q: 007

  # Second
  - note: |
      # not a comment
  - goto: /x
# The end
name: Late name
"""


def with_steps(text):
    return Walkthrough(f"version: 1\nsteps:\n{text}", Path("w.yaml"))


def test_yaml_as_people_type_it():
    typed = "{a: NO, b: 19:00, c: 2030-01-15, d: 01234, e: +4712, f: 1_000, g: 1.5, h: true, i: null, j: ${x}, k: .inf, 1: on}"
    (call, fill) = with_steps(
        f"- call: t\n  input: {typed}\n  save: {{v: $.a[0].b}}\n- {{fill: {{role: textbox, name: 2024}}, value: 1.50}}"
    ).blocks
    assert list(call.step.input.values()) == [
        "NO",
        "19:00",
        "2030-01-15",
        "01234",
        "+4712",
        "1_000",
        1.5,
        True,
        None,
        "${x}",
        ".inf",
        "on",
    ]
    assert (call.step.save, fill.step.fill.name, fill.step.value) == ({"v": "$.a[0].b"}, "2024", "1.50")


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("- cal: t", "w.yaml:3: cal is not an action. Did you mean call?"),
        ("- call: t\n  expct: {}", "w.yaml:4: expct is not a known key here. Did you mean expect?"),
        ("- call: t\n  expect:\n    outpt: 1", "w.yaml:5: outpt is not a known key here. Did you mean output?"),
        ("- call: t\n  outcome: failed", "belongs under expect"),
        ("- call: t\n  expect: {outcome: canceled}", "Did you mean cancelled?"),
        (
            "- call: t\n  expect:\n    output: {a: {$patern: x}}",
            "w.yaml:5: output: $patern is not a matcher. Did you mean $pattern?",
        ),
        ("- call: t\n  expect: {output: {$pattern: '('}}", "not a regular expression"),
        ("- call: t\n  save: {a: total}", "not a JSONPath"),
        ("- call: t\n  wait: false\n  expect: {output: 1}", "does nothing with wait: false"),
        ("- call: t\n  call: u", "w.yaml:4: call appears twice"),
        ("- call: t\n  goto: /", "a step of its own"),
        ("- call: t\n\tinput: {}", "spaces, not tabs"),
        ("- call: !!python/object/apply:os.system [x]", "tag"),
        ("- click: Buy", "click needs keys and values"),
        ("- await: x", "w.yaml:3: no earlier call has the id x"),
        ("- expect_tools: {}", "present or absent"),
        ("", "no steps"),
        ("- &a [*a]", "limit"),
        ("- " + "[" * 3000, "nested too deeply"),
    ],
    ids=lambda value: value[:30],
)
def test_what_is_unknown_is_an_error_with_its_place(text, says):
    with pytest.raises(BadInput) as raised:
        with_steps(text).check_runnable()
    assert says in str(raised.value)


def test_comments_survive_editing():
    walkthrough = Walkthrough(COMMENTED)
    first, second, third = walkthrough.blocks
    assert (walkthrough.text, walkthrough.lines()) == (COMMENTED, [5, 11, 13])
    walkthrough.set(first, "expect", "output", "n", value="NO")
    walkthrough.move(second, -1)
    walkthrough.rewrite(third, "- goto: /y  # changed\n- note: more\n# The end\n")
    for comment in (
        "# About this file",
        "# First\n  - call: a # why",
        "# inside",
        "# Second\n  - note: |",
        "# changed",
        "# The end",
    ):
        assert comment in walkthrough.text
    again = Walkthrough(walkthrough.text)
    assert [item.raw for item in again.blocks] == [item.raw for item in walkthrough.blocks]
    assert again.blocks[1].raw == {"call": "a", "input": {"q": "007"}, "expect": {"output": {"n": "NO"}}}
    assert (again.title, again.blocks[0].step.note) == ("Late name", "# not a comment\n")


@pytest.mark.parametrize(
    "text",
    [
        "version: 1",
        "version: 1\nsteps: []",
        "version: 1\nsteps: [note: a]",
        '{"version": 1, "steps": [{"note": "a"}]}',
        "---\nversion: 1\nsteps:\n- note: a\n...\n",
    ],
)
def test_a_step_can_be_added_to_any_layout(text):
    walkthrough = Walkthrough(text)
    walkthrough.append({"note": "b"})
    assert [item.step.note for item in Walkthrough(walkthrough.text).blocks] == ["a", "b"][-1 - ("a" in text) :]


@settings(max_examples=200)
@given(
    st.dictionaries(
        texts, json_values | st.sampled_from(["${a}", "$${a}", "NO", "1e3", "a: b", "$.a[0]", "~"]), max_size=3
    )
)
def test_whatever_is_recorded_is_sent_again_exactly(value):
    walkthrough = Walkthrough.new("Name", "http://a.test/")
    walkthrough.set(walkthrough.append({"call": "t", "input": escaped(value)}), "id", value="x")
    assert jsontext.equal(filled(Walkthrough(walkthrough.text).blocks[0].step.input, {}), value)


def test_a_fuzzed_file_is_read_or_refused():
    text = VERSION_1.read_text(encoding="utf-8")
    for seed in range(150):
        chance, spoilt = random.Random(seed), text
        for _ in range(2):
            at = chance.randrange(len(spoilt))
            spoilt = (
                spoilt[:at]
                + chance.choice([*"{}[]:-#&*!|>'\"\n\t\0%?", "", "\u2028", "<<: ", "null"])
                + spoilt[at + chance.randrange(6) :]
            )
        try:
            walkthrough = Walkthrough(spoilt)
        except BadInput as error:
            assert str(error).startswith("Line "), seed
        else:
            assert [item.raw for item in Walkthrough(walkthrough.text).blocks] == [
                item.raw for item in walkthrough.blocks
            ], seed


@pytest.mark.parametrize(
    ("expected", "actual", "differs_at"),
    [
        ({"a": 1}, {"a": 1.0, "b": 2}, None),
        ({"a": 1}, {"a": True}, "$.a"),
        ({"a": None}, {}, "$.a"),
        ({"$exact": {"a": 1}}, {"a": 1, "b c": 2}, '$["b c"]'),
        ([{"n": 1}], [{"n": 1}, {"n": 2}], "$"),
        ({"$contains": {"n": 2}}, [{"n": 1}, {"n": 2}], None),
        ({"$pattern": "^FH-\\d+$"}, "FH-12", None),
        ({"$min": 1, "$max": 2}, 3, "$"),
        ({"$min": 1}, "2", "$"),
        ({"$length": {"$min": 1}}, [], "$"),
        ({"a": {"$exists": False}}, {}, None),
    ],
)
def test_matching(expected, actual, differs_at):
    found = mismatch(expected, actual, "$")
    assert (found and found.path) == differs_at


def test_a_path_gives_one_value_or_a_list():
    assert (value_at("$.a[0]", {"a": [1, 2]}), value_at("$.a[?@ > 1]", {"a": [1, 2]})) == (1, [2])


def test_a_walkthrough_moves_to_another_host_and_reads_no_file():
    addresses = Addresses("http://localhost:5173/shop/?a=1", "https://staging.test")
    assert addresses.start == "https://staging.test/shop/?a=1"
    assert [addresses.resolve(each) for each in ("cart", "http://localhost:5173/x", "https://pay.test/")] == [
        "https://staging.test/shop/cart",
        "https://staging.test/x",
        "https://pay.test/",
    ]
    for address in (
        "file:///etc/hostname",
        "javascript:alert(1)",
        "data:,x",
        "chrome://version",
        "view-source:file:///",
    ):
        with pytest.raises(BadInput, match="only http"):
            addresses.resolve(address)
    with pytest.raises(BadInput, match="only http"):
        Addresses(str(ROOT / "resources/webmcp_inspector_resources/demo"))


def test_the_published_schema_is_current_and_takes_a_version_1_file():
    published = json.loads((ROOT / "docs" / "walkthrough.schema.json").read_text(encoding="utf-8"))
    assert published == json_schema()
    validator, walkthrough = jsonschema_rs.Draft202012Validator(published), Walkthrough.open(VERSION_1)
    assert len(walkthrough.blocks) == 10
    assert validator.is_valid({"version": 1, "steps": [item.raw for item in walkthrough.blocks]})
    assert not validator.is_valid({"version": 1, "steps": [{"call": "t", "expct": {}}]})
