"""Pages whose tool `t` ends in each way that a call can. The window and the command line both run them."""

import time
from dataclasses import dataclass, field

NEXT_PAGE = '<script type="application/ld+json">{"@type":"Order"}</script>'
ANSWER = "onsubmit='event.preventDefault(); event.respondWith({})'"


def form(attributes="", fields="<input name=a><button>Go</button>", name="t"):
    return f"<form toolname={name} tooldescription=Form {attributes}>{fields}</form>"


def shadow(mode, html):
    return f"<div><template shadowrootmode={mode}>{html}</template></div>"


@dataclass
class Scenario:
    expected: dict
    script: str = ""
    html: str = ""
    input: dict = field(default_factory=dict)
    limits: dict = field(default_factory=dict)
    says: str = ""
    events: list | None = None

    def serve(self, site):
        site.page(html=NEXT_PAGE, path="/next")
        site.raw("", path="/nothing", status=204)
        site.routes["/slow"] = lambda _: time.sleep(1) or site.routes["/next"]
        site.page("tool('t', () => ((opener ?? parent).postMessage('called', '*'), never()))", path="/child")
        return site.page(self.script.replace("CROSS", site.url("", "localhost")), self.html)

    def check(self, report):
        """`report` is what `call --json` prints."""
        flat = report | {"verdict": report["cancel"] and report["cancel"]["verdict"]}
        assert {key: flat[key] for key in self.expected} == self.expected, report
        told = " ".join([*report["notes"], report["error"]["message"] if report["error"] else ""])
        assert self.says in told
        if self.events is not None:
            assert [e["type"] for e in report["events"] if e["type"] in ("toolactivated", "toolcancel")] == self.events


def completed(output):
    return {"outcome": "completed", "output": output}


def interrupted(reason):
    return {"outcome": "interrupted", "reason": reason}


NO_PAGE = interrupted("form submitted, but no page loaded")
FAILED = {"outcome": "failed"}
CANCEL = {"cancel_after_ms": 100}
BOTH = ["toolactivated", "toolcancel"]

SCENARIOS = {
    "completes": Scenario(completed({"a": None}), "tool('t')", input={"a": None}, events=["toolactivated"]),
    "returns an error": Scenario(
        {"outcome": "returned_error"}, "tool('t', () => ({ok: false, error: 'No'}))", says="No"
    ),
    "throws": Scenario(FAILED, "tool('t', () => { throw new RangeError('Too far') })", says="RangeError: Too far"),
    "honours a cancel": Scenario(
        {"outcome": "cancelled", "verdict": "stopped"},
        "tool('t', (_, {signal}) => new Promise((_, no) => signal.onabort = () => no(signal.reason)))",
        limits=CANCEL,
        says="stopped in",
        events=BOTH,
    ),
    "ignores a cancel": Scenario(
        {"outcome": "cancelled", "verdict": "ran_on"},
        "tool('t', (_, {signal}) => new Promise(yes => signal.onabort = () => sleep(400).then(() => yes({late: 1}))))",
        limits=CANCEL,
        says='returned {"late": 1}',
        events=BOTH,
    ),
    "never settles": Scenario({"outcome": "cancelled", "verdict": "still_running"}, "tool('t', never)", limits=CANCEL),
    "times out": Scenario(
        {"outcome": "timed_out"},
        "tool('t', (_, {signal}) => new Promise(yes => signal.onabort = yes))",
        limits={"timeout": 0.5},
        events=BOTH,
    ),
    "loops": Scenario(
        {"outcome": "timed_out", "reason": "script stopped"}, "tool('t', () => { for (;;); })", limits={"timeout": 0.5}
    ),
    "navigates": Scenario(completed([{"@type": "Order"}]), "tool('t', () => (location = '/next', never()))"),
    "navigates across origins": Scenario(
        FAILED, "tool('t', () => (location = 'CROSS/next', never()))", says="cross-origin navigation"
    ),
    "navigates its iframe into another process": Scenario(
        FAILED,
        "iframe('', {srcdoc: `<script>document.modelContext.registerTool({name: 't', description: 'd', "
        "execute: () => (location = 'CROSS/next', new Promise(() => {}))})<\\/script>`})",
        says="cross-origin navigation",
    ),
    "returns and navigates": Scenario(
        completed("first"), "tool('t', () => (setTimeout(() => location = '/next'), 'first'))"
    ),
    "loses its frame": Scenario(
        interrupted("frame removed"), "const f = iframe('/child'); onmessage = () => f.remove()"
    ),
    "loses its cross-site frame": Scenario(
        interrupted("frame removed"), "const f = iframe('CROSS/child'); onmessage = () => f.remove()"
    ),
    "loses its frame's page": Scenario(
        interrupted("navigation"), "iframe('/child'); onmessage = () => location = '/next'"
    ),
    "loses its tab": Scenario(interrupted("tab closed"), "const w = open('/child'); onmessage = () => w.close()"),
    "crashes the renderer": Scenario(interrupted("crash"), "tool('t', () => Symbol())"),
    "outlives its tool": Scenario(completed("done"), "tool('t', async () => (drop('t'), await sleep(50), 'done'))"),
    "form answers": Scenario(completed(7), html=form("toolautosubmit " + ANSWER.format("Promise.resolve(7)"))),
    "form rejects": Scenario(FAILED, html=form("toolautosubmit " + ANSWER.format("Promise.reject(Error())"))),
    "form navigates": Scenario(completed([{"@type": "Order"}]), html=form("toolautosubmit action=/next")),
    "form submits to a new tab": Scenario(
        interrupted("form submitted to another tab or frame"), html=form("toolautosubmit action=/next target=_blank")
    ),
    "form closes a dialog": Scenario(NO_PAGE, html=f"<dialog open>{form('toolautosubmit method=dialog')}</dialog>"),
    "form gets status 204": Scenario(NO_PAGE, html=form("toolautosubmit method=post action=/nothing")),
    "form is routed in the page": Scenario(
        NO_PAGE, "navigation.onnavigate = event => event.intercept()", form("toolautosubmit action=/next")
    ),
    "form gets a slow page": Scenario(completed([{"@type": "Order"}]), html=form("toolautosubmit action=/slow")),
    "form in a shadow root submits to a new tab": Scenario(
        interrupted("form submitted to another tab or frame"),
        html=shadow("closed", form("toolautosubmit action=/next target=_blank")),
    ),
    "loops after an await": Scenario(
        {"outcome": "timed_out", "reason": "script stopped", "verdict": "unknown"},
        "tool('t', async () => { await sleep(0); for (;;); })",
        limits={"timeout": 0.5},
    ),
    "returns an Error as its error": Scenario(
        {"outcome": "returned_error"}, "tool('t', () => ({error: Error('Sold out')}))", says="Sold out"
    ),
    "returns a long number as text": Scenario(
        {"outcome": "completed"}, "tool('t', () => '[9223372036854775807]')", says="agent gets those digits"
    ),
    "returns as it is cancelled": Scenario(
        {"outcome": "cancelled", "verdict": "stopped"},
        "tool('t', (_, {signal}) => new Promise(yes => signal.onabort = () => yes('charged')))",
        limits=CANCEL,
        says='returned the string "charged"',
    ),
    "form is reset": Scenario(
        {"outcome": "cancelled", "reason": "Tool execution cancelled by a form reset"},
        "mc.addEventListener('toolactivated', () => setTimeout(() => document.forms[0].reset()))",
        form(),
        events=["toolactivated"],
    ),
    "form is cancelled": Scenario(
        {"outcome": "cancelled", "verdict": "unknown"}, html=form(), limits=CANCEL, events=BOTH
    ),
    "form is invoked again by the page": Scenario(
        interrupted("form invoked again"),
        "mc.addEventListener('toolactivated', () => call('t').catch(() => {}), {once: true})",
        form(),
    ),
}
