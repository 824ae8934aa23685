import json

import pytest
from hypothesis import given, strategies as st

from tests.support.strategies import json_values
from webmcp_inspector import jsontext
from webmcp_inspector.errors import BadInput
from webmcp_inspector.model.envelopes import returned_error
from webmcp_inspector.redaction.secrets import is_secret_name
from webmcp_inspector.schema.draft import Draft
from webmcp_inspector.schema.example import example
from webmcp_inspector.schema.fields import Field
from webmcp_inspector.schema.labels import type_label
from webmcp_inspector.schema.normalize import matches


def text(content, **more):
    return {"content": [{"type": "text", "text": content}], **more}


@given(json_values)
def test_written_json_is_valid_utf8_and_reads_back_the_same(value):
    assert jsontext.equal(jsontext.parse(jsontext.dumps(value).encode()), value)


@pytest.mark.parametrize(
    ("typed", "says"),
    [('{"a": NaN}', "NaN"), ('{"a": 1e999}', "too large"), ('{"a": 1, "a": 2}', "twice"), ("[" * 5000, "nested")],
)
def test_input_that_could_not_be_sent_as_written_is_refused(typed, says):
    with pytest.raises(BadInput, match=says):
        jsontext.parse_input(typed)


@pytest.mark.parametrize(
    ("output", "message"),
    [
        (text("Bad sku", isError=True), "Bad sku"),
        (text("Form submission failed: name"), "Form submission failed"),
        (text('{"ok": false, "error": "Inside"}'), "Inside"),
        ({"success": False, "errors": [{"field": "name"}]}, "name"),
        ({"ok": False, "errors": ["Stale"]}, "Stale"),
        ({"ok": False, "error": {"message": "Nested"}}, "Nested"),
        ({"status": "refused", "reason": "Declined"}, "Declined"),
        ({"status": "error"}, "error"),
        ({"error": "Sold out"}, "Sold out"),
    ],
)
def test_error_envelopes(output, message):
    assert message in returned_error(output)


@pytest.mark.parametrize(
    "output",
    [
        "error",
        None,
        [],
        text("{}", isError=False),
        {"ok": True},
        {"error": ""},
        {"error": None},
        {"status": []},
        {"ok": 0},
    ],
)
def test_results_that_report_no_failure(output):
    assert returned_error(output) is None


@pytest.mark.parametrize(
    "name",
    [
        "password",
        "newPassword",
        "password_confirmation",
        "API_KEY",
        "accessToken",
        "token",
        "card-number",
        "cvv",
        "client_secret",
    ],
)
def test_secret_names(name):
    assert is_secret_name(name)


@pytest.mark.parametrize(
    "name",
    ["max_tokens", "page_token", "key", "issue_key", "keyword", "tokenCount", "secretary", "has_password", "number"],
)
def test_innocent_names(name):
    assert not is_secret_name(name)


@pytest.mark.parametrize(
    ("pattern", "subject", "expected"),
    [
        (r"^\d$", "٣", False),
        ("^a$", "a\n", False),
        (r"^\p{L}+$", "é", True),
        (r"^(?<y>a)\k<y>$", "aa", True),
        (r"^[\w-.]+$", "a-.", None),
    ],
)
def test_patterns_follow_javascript(pattern, subject, expected):
    if expected is None:
        assert Field.root({"properties": {"x": {"pattern": pattern}}}).member("x").accepts(subject)
    else:
        assert matches(pattern, subject) is expected


KEYWORDS = [
    "type",
    "properties",
    "items",
    "prefixItems",
    "required",
    "enum",
    "const",
    "default",
    "anyOf",
    "oneOf",
    "allOf",
    "if",
    "then",
    "else",
    "not",
    "$ref",
    "$defs",
    "pattern",
    "format",
    "minimum",
    "maximum",
    "multipleOf",
    "minItems",
    "minLength",
    "additionalProperties",
    "patternProperties",
    "dependentRequired",
    "dependencies",
    "uniqueItems",
    "examples",
    "a",
]
sloppy_schemas = st.recursive(
    json_values
    | st.sampled_from(["object", "array", "string", "integer", "#", "#/$defs/a", "#/properties/a", "^(a", ["a"]]),
    lambda inner: st.dictionaries(st.sampled_from(KEYWORDS), inner, max_size=5) | st.lists(inner, max_size=3),
    max_leaves=20,
)


@given(sloppy_schemas, json_values)
def test_no_schema_breaks_describing_validating_or_examples(schema, value):
    root = Field.root({"properties": {"a": schema}, "required": ["a"], "$defs": {"a": schema}})
    assert type_label(root.member("a"))
    json.dumps(example(root), allow_nan=False)
    draft = Draft(root)
    draft.set(("a",), value)
    assert all(issue.message for issue in draft.issues().values())
    assert draft.payload()["a"] == value
