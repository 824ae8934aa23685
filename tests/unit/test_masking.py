import json
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given, settings, strategies as st

from tests.support.logs import added, page_call, reopened, session_with
from webmcp_inspector.model import events as ev
from webmcp_inspector.redaction.scrubber import Scrubber
from webmcp_inspector.redaction.secrets import MASK


@pytest.mark.parametrize(
    "text",
    [
        "https://<ada:pw>@shop.test/a",
        "https://shop.test/?q=tent&access_token=<abc.def>&page=2#id_token=<x>",
        "/callback?code=<4%2F0AbCdEfGhIjKlMnOp>&state=1",
        "/file?X-Amz-Signature=<9f8e>&user%5Bpassword%5D=<p>",
        "Authorization: <Bearer abc123456>",
        'logged in {user: "ada", password: "<two words>"} ok',
        'body {\\"apiKey\\":\\"<k-1>\\"}',
        "cardNumber=<4242424242424242>",
        "Your API key: <sk-1234>\nCard number: <4111 1111 1111 1111>\nPassword: <correct horse>\nThanks",
        "?max_tokens=100&page_token=abc&key=PROJ-1&code=US&email=a@b.c",
        "tokens: 5, has_password: true, password: null, Unexpected token '",
    ],
)
def test_what_is_masked_in_text(text):
    plain = text.replace("<", "").replace(">", "")
    expected = "".join(part if index % 2 == 0 else MASK for index, part in enumerate(text.replace(">", "<").split("<")))
    assert Scrubber().text(plain) == expected


def test_members_are_masked_by_name_inside_text_too_and_innocent_ones_stay():
    inner = {"session": {"refreshToken": "r-123456"}, "max_tokens": 100}
    masked = Scrubber().value({"content": [{"text": json.dumps(inner)}], "cvv": 123, "tokenCount": 7})
    assert json.loads(masked["content"][0]["text"]) == {"session": {"refreshToken": MASK}, "max_tokens": 100}
    assert (masked["cvv"], masked["tokenCount"]) == (MASK, 7)


def test_a_holders_name_counts_and_messages_about_secrets_are_none():
    secret = {"card": {"number": "4000056655665556"}, "tokens": {"access": "a"}, "newpassword": "b", "apiKeys": ["c"]}
    innocent = {
        "errors": {"password": "Required"},
        "authorization": {"amount": 250},
        "tokens": 7,
        "seat": {"number": 3},
    }
    assert json.dumps(Scrubber().value(secret), ensure_ascii=False).count(MASK) == 4
    assert Scrubber().value(innocent) == innocent


def test_what_is_left_of_a_secret_at_a_cut_is_masked():
    scrubber = Scrubber()
    scrubber.known.add("eyJhbGciOi.payload.signature")
    assert scrubber.text("got eyJhbGciOi.pa… and eyJhb…nature!") == f"got {MASK}… and {MASK}…{MASK}!"


def test_a_schema_loses_its_secret_defaults_and_keeps_its_choices():
    scrubber = Scrubber()
    scrubber.known.add("admin")
    schema = {"properties": {"role": {"enum": ["admin", "visitor"]}, "default": {"default": {"password": "p"}}}}
    assert scrubber.schema(schema) == json.loads(json.dumps(schema).replace('"p"', f'"{MASK}"'))


def test_a_short_secret_is_masked_only_as_a_whole_word():
    scrubber = Scrubber()
    scrubber.known.add(123)
    assert scrubber.value(["order 41234", "is 123.", 123, 1234]) == ["order 41234", f"is {MASK}.", MASK, 1234]


@settings(max_examples=150)
@given(st.text(st.characters(exclude_characters="•"), max_size=8))
def test_no_usual_spelling_of_a_known_secret_is_left(middle):
    secret, scrubber = f"qzx{middle}xzq", Scrubber()
    scrubber.value({"password": secret})
    raw = secret.encode(errors="surrogatepass")
    for spelling in (secret, quote(raw, safe=""), quote_plus(raw, safe="*"), json.dumps(secret)):
        assert "qzx" not in json.dumps(scrubber.value({f"a{spelling}": [f"b {spelling}c"]}))


async def test_a_password_called_password_leaves_the_schema_whole():
    schema = {"properties": {"password": {"type": "string", "format": "password"}}, "required": ["password"]}
    state = await session_with(
        added(1, "t", schema), *page_call(2, "t", {"password": "password"}, 1)
    ).redactor.masked_state()
    assert (state.tools()[0].schema, state.calls[0].input) == (schema, {"password": MASK})


async def test_a_secret_that_was_written_before_it_was_known_is_taken_out(tmp_path):
    schema = {"properties": {"pin": {"type": "string", "format": "password"}}}
    session = session_with(added(1, "t", schema), *page_call(2, "t", {}, {"value": "opensesame"}))
    session.log.append(ev.ScreenshotTaken(6, 0, "after", "/9j/", "The page shows opensesame"))
    session.start_capture(tmp_path / "c")
    await session._writer.flush()
    assert "opensesame" in (tmp_path / "c").read_text()
    for event in page_call(9, "t", {"pin": "opensesame"}, 1):
        session.log.append(event)
    await session.close()
    assert "opensesame" not in (tmp_path / "c").read_text()
    assert (await reopened(tmp_path / "c")).state.calls[0].screenshots == (("after", ""),)
