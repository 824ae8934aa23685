"""The rules that only a real browser's log can reveal."""

import pytest

from tests.support.driver import click
from tests.support.waiting import eventually
from webmcp_inspector.lint.config import Limits, LintConfig
from webmcp_inspector.lint.linter import findings_of

REREGISTER = "(async () => { for (let i = 0; i < 8; i++) { await tool('t', undefined, {description: %s}); await sleep(20); drop('t') } tool('t') })()"
CASES = {
    "churn": (REREGISTER % "'About t'", None),
    "churn state-in-description": (REREGISTER % "`Has ${i} items`", None),
    "": ("tool('t').catch(() => {}); drop('t'); tool('t', () => ({ok: true}))", {}),
    "cancel-ignored": ("tool('t', () => sleep(400))", {"cancel_after_ms": 10}),
    "thrown-error": ("tool('t', () => { throw Error('Why') })", {}),
    "oversized-result": ("tool('t', () => 'x'.repeat(1501))", {}),
    "empty-result": ("tool('t', () => new Map())", {}),
    "invalid-input-accepted": ("tool('t', () => 1, {inputSchema: {properties: {a: {}}, required: ['a']}})", {}),
    "missing-tool partial-batch": ("tool('t'); tool('no spaces').catch(() => {})", None),
    "duplicate-name": ("tool('t'); iframe('/child')", None),
}


@pytest.mark.parametrize("rules", CASES)
async def test_the_live_panel(app, rules):
    script, limits = CASES[rules]
    app.site.page("tool('t')", path="/child")
    await app.open(script)
    if limits is not None:
        await app.run("t", **limits)
    await app.session.ready()
    assert sorted(finding.rule for finding in findings_of(app.state, whole_log=False)) == rules.split()
    await eventually(lambda: sorted(finding.rule for finding in app.window.findings.list.rows), rules.split())


async def test_thresholds_and_forms(app):
    await app.open("onload = () => sleep(150).then(() => tool('t', () => sleep(30).then(() => 1)))")
    await app.run("t")
    config = LintConfig(limits=Limits(late_ms=20, slow_ms=10))
    assert {each.rule for each in findings_of(app.state, config, whole_log=False)} == {
        "late-registration",
        "slow-result",
    }
    await app.open(
        html="<form toolname=login tooldescription='Log in here' toolautosubmit><input name=p type=password><input></form>"
    )
    expected = {"risky-autosubmit", "undescribed-parameter", "unnamed-form-field"}
    await eventually(lambda: {each.rule for each in findings_of(app.state, whole_log=False)}, expected)


async def test_a_finding_links_to_its_call_and_its_tool(app):
    await app.open("tool('t', () => {})")
    call, panel = await app.run("t"), app.window.findings
    app.window.sidebar.setCurrentWidget(panel)
    await eventually(lambda: [finding.entry for finding in panel.list.rows], [call])
    click(panel.list.viewport(), panel.list.visualRect(panel.list.model().index(0)).center())
    for link in ("Show the call", "Show the tool"):
        click(await eventually(lambda link=link: panel.detail.button(link)))
    assert (app.window.selection.call, app.window.tool_panel.tool) == (call, call.tool)
