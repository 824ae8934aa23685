"""Single steps of a walkthrough: those that must pass, and those that must not."""

import pytest

from webmcp_inspector.walkthrough.addresses import Addresses
from webmcp_inspector.walkthrough.document import Walkthrough
from webmcp_inspector.walkthrough.runner import Runner

PAGE = """<div id=host></div><iframe hidden srcdoc="Unseen"></iframe>
<iframe srcdoc="<button>Twin</button>"></iframe><iframe srcdoc="<button onclick='textContent = 2222'>Twin</button>"></iframe>
<select aria-label=Size><option value=2>1<option value=3>2</select>"""
SCRIPT = """host.attachShadow({mode: 'open'}).innerHTML = '<style>p {}</style><p>In the shadow</p>';
tool('size', () => document.querySelector('select').value); tool('nope', () => ({error: 'nope 404'}));
tool('wrapped', () => ({content: [{type: 'text', text: '{"items": [{"id": "a"}]}'}]}));
if (location.search) confirm('Hello?')"""


@pytest.mark.parametrize(
    ("steps", "fails_with"),
    [
        ("- expect_text: {present: [In the shadow], absent: [Unseen, 'p {}']}", None),
        ("- expect_text: {absent: [In the shadow]}\n  timeout: 0.3", "is there"),
        ("- {select: {role: combobox, name: size}, option: 2}\n- {call: size, expect: {output: 3}}", None),
        ("- click: {role: button, name: Twin}\n  timeout: 1.5", "2 elements"),
        ("- click: {role: button, name: Twin, nth: 2}\n- expect_text: 2222", None),
        ("- {call: nope, expect: {error: 404}}\n- {call: nope, expect: {error: {$length: 8}}}", None),
        ("- {call: nope, wait: false}\n- call: size", "no step awaited"),
        ("- {call: wrapped, expect: {paths: {\"$.items[?@.id=='b']\": []}}}", None),
        ("- {call: wrapped, expect: {paths: {\"$.items[?@.id=='${id}']\": {$exists: false}}}}", "$.items[?@.id=='a']"),
        ("- {call: wrapped, expect: {output: {content: {$exists: true}}}}", "output.content"),
        ("- goto: /nowhere", "404"),
        ("- history: forward", "no page to go"),
        ("- goto: /?ask\n- dialog: accept\n- call: size", None),
    ],
)
async def test_steps(app, steps, fails_with):
    url = app.site.page(SCRIPT, PAGE)
    steps = [item.step for item in Walkthrough(f"version: 1\nsteps:\n{steps}").items]
    runner = Runner(app.bench, Addresses(app.bench.targets, url), {"id": "a"}, 20)
    await runner.begin(steps)
    *earlier, last = [await runner.run(steps, index) for index in range(len(steps))]
    assert [result.status for result in (*earlier, last)] == ["passed"] * len(earlier) + [
        "failed" if fails_with else "passed"
    ], last
    assert (fails_with or "") in f"{last.message} {last.mismatch and last.mismatch.path}"


async def test_a_dialog_while_the_first_page_loads_is_answered_by_the_first_step(app):
    steps = [item.step for item in Walkthrough("version: 1\nsteps:\n- dialog: dismiss").items]
    runner = Runner(app.bench, Addresses(app.bench.targets, app.site.page(SCRIPT, PAGE) + "?ask"), {}, 20)
    await runner.begin(steps)
    assert (await runner.run(steps, 0)).status == "passed"
    assert app.names() == ["nope", "size", "wrapped"]
