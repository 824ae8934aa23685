"""Generated values, entered through the real widgets, are sent exactly."""

import json
import os
import random
from pathlib import Path

import pytest
from hypothesis import given, settings, strategies as st

from tests.support.forms import FormDriver
from tests.support.schemas import OWN
from tests.support.strategies import json_values, texts
from webmcp_inspector import jsontext
from webmcp_inspector.schema.example import example
from webmcp_inspector.schema.fields import Field
from webmcp_inspector.schema.validate import validate
from webmcp_inspector.schema.values import UNSET
from webmcp_inspector_ui.gui.forms.editor import Binding, editor_for
from webmcp_inspector_ui.gui.forms.texts import JsonEditor

SAMPLES = {
    "string": ["", "42", "true", "two\nlines", " é\u00a0😀 ", "<b>&amp;"],
    "integer": [0, -7, 2**53 + 1],
    "number": [0, -74.01, 1e-7],
    "boolean": [True, False],
    "null": [None],
    "any": [1, "text", {"k": [None]}],
}
TYPING_WORDS = {"type", "enum", "const", "properties", "items", "oneOf", "anyOf"}


def corpora():
    found = {"own": list(OWN.items())}
    if path := os.environ.get("WEBMCP_SCHEMA_CORPUS"):
        tools = map(json.loads, Path(path).read_text(encoding="utf-8").splitlines())
        found["named file"] = [(tool["name"], tool["inputSchema"]) for tool in tools]
    return found


def generate(field, chance, depth=0):
    shape = field.shape
    if depth and field.nullable and chance.random() < 0.2:
        return None
    if field.kind == "enum":
        return chance.choice(field.options).value
    if field.kind == "union":
        return generate(chance.choice(shape.branches), chance, depth)
    if field.kind == "array":
        if shape.is_multi_select:
            return [option.value for option in chance.sample(shape.item(0).options, 1)]
        size = shape.tuple_length or chance.randrange(3 if depth < 3 else 1)
        return [generate(shape.item(index), chance, depth + 1) for index in range(size)]
    if field.kind == "object":
        members, value = shape.members({}), {}
        for name in members.names:
            if name in members.required or chance.random() < 0.7 ** (depth + 1):
                member = members.field.member(name)
                if name in shape.members(value).names:
                    value[name] = generate(member, chance, depth + 1)
        if shape.is_map and depth:
            value["x-own"] = generate(shape.member("x-own"), chance, depth + 1)
        return value
    return chance.choice(SAMPLES[field.kind])


def typed_fields(field, depth=0):
    """Every field whose schema says what it is."""
    if depth > 6:
        return
    if depth and any(TYPING_WORDS & part.keys() for part in field.parts) and field.union != [{}, {"type": "null"}]:
        yield field
    shape = field.shape
    children = list(shape.branches) if field.kind == "union" else []
    if field.kind == "object":
        children = [shape.members({}).field.member(name) for name in [*shape.members({}).names, "x-own"]]
    elif field.kind == "array":
        children = [shape.item(index) for index in range(shape.tuple_length + 1)]
    for child in children:
        yield from typed_fields(child, depth + 1)


@pytest.mark.parametrize("corpus", corpora())
async def test_corpus(corpus, capsys):
    typed = real = 0
    for name, schema in corpora()[corpus]:
        root = Field.root(schema)
        sample = example(root)
        assert root.validator.schema.errors == [], name
        assert validate(root, sample) == [], name
        for value in (sample, *(generate(root, random.Random(seed)) for seed in range(4 if corpus == "own" else 1))):
            form = FormDriver.of(schema)
            form.enter((), value)
            assert jsontext.equal(form.payload, value), (name, form.payload, value)
            form.view.deleteLater()
        for field in typed_fields(root):
            binding = Binding(form.view.form, ("unset field",), field)
            assert binding.value is UNSET
            typed += 1
            real += editor_for(binding) is not JsonEditor
    with capsys.disabled():
        print(
            f"\n{corpus}: {len(corpora()[corpus])} schemas, {real} of {typed} typed fields got a real control ({real / typed:.0%})"
        )
    assert real == typed


@settings(max_examples=120)
@given(st.sampled_from(sorted(OWN)), st.data())
def test_showing_any_value_in_any_form_changes_nothing(name, data):
    form = FormDriver.of(OWN[name])
    keys = st.sampled_from([*OWN[name].get("properties", ()), "kind"]) | texts
    value = data.draw(st.dictionaries(keys, json_values, max_size=4))
    form.view.form.draft.replace(value)
    form.view.sync()
    assert json.dumps(form.payload) == json.dumps(value)
    form.view.deleteLater()
