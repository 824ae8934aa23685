"""Runs the rules over a state, looking at each registration and call once. It never calls a tool."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache

from webmcp_inspector.lint.conduct import Registrations, check_call, check_input
from webmcp_inspector.lint.config import LintConfig
from webmcp_inspector.lint.definitions import check_definition
from webmcp_inspector.lint.rules import RULES, SEVERITIES, Finding, Seen
from webmcp_inspector.lint.surface import check_surface, gist_of
from webmcp_inspector.model.calls import Call
from webmcp_inspector.model.pages import Document, Tool
from webmcp_inspector.model.state import State
from webmcp_inspector.schema.fields import Field

# Of the calls that a page makes to one registration, this many have their input validated.
_MAX_VALIDATED = 100


class Linter:
    """With `whole_log`, what a document did still counts after it was left."""

    def __init__(self, state: State, config: LintConfig, *, whole_log: bool = False) -> None:
        self.findings: list[Finding] = []
        self._state, self._config, self._whole_log = state, config, whole_log
        self._defined: dict[Tool, tuple[object, list[Seen]]] = {}
        self._gists: dict[Tool, tuple[str, ...]] = {}
        self._registrations: defaultdict[tuple[Document, str], Registrations] = defaultdict(Registrations)
        self._conduct: dict[tuple[str, str, Document], Seen] = {}
        self._validated: Counter[Tool] = Counter()
        self._root_of = lru_cache(maxsize=64)(lambda tool: Field.root(tool.schema))
        self._tools_seen = self._calls_seen = 0
        self._part = state.part
        self._unfinished: list[Call] = []

    def update(self) -> Iterator[None]:
        """Yields after each small piece of work."""
        state, limits = self._state, self._config.limits
        tools = state.tools()
        for tool in tools:
            facts = tool.late_facts()
            if tool not in self._defined or self._defined[tool][0] != facts:
                self._defined[tool] = facts, list(check_definition(tool, limits))
                self._gists[tool] = gist_of(tool)
                yield
        self._defined = {tool: self._defined[tool] for tool in tools}
        self._gists = {tool: self._gists[tool] for tool in tools}
        self._follow_part()
        fresh, self._tools_seen = state.history[self._tools_seen :], len(state.history)
        for tool in fresh:
            for seen in self._registrations[tool.document, tool.slot].check(tool, limits):
                self._conduct[seen.rule, tool.name, tool.document] = seen
            yield
        self._follow_part()
        calls, self._unfinished = self._unfinished + state.calls[self._calls_seen :], []
        self._calls_seen = len(state.calls)
        for call in calls:
            self._check_call(call)
            yield
        conduct = [s for (*_, of), s in self._conduct.items() if self._whole_log or state.documents.get(of.frame) is of]
        defined = (seen for _, each in self._defined.values() for seen in each)
        found = map(self._finding, (*check_surface(state, self._gists, limits), *conduct, *defined))
        self.findings = sorted(filter(None, found), key=lambda finding: SEVERITIES.index(finding.severity))

    def _follow_part(self) -> None:
        if self._part != self._state.part:
            self._part, self._tools_seen, self._calls_seen, self._unfinished = self._state.part, 0, 0, []
            for past in (self._registrations, self._validated, self._conduct):
                past.clear()

    def _check_call(self, call: Call) -> None:
        awaits_probe = call.handler_started_at is not None and call.settled is None and not call.out_of_sight
        if call.is_open or awaits_probe:
            self._unfinished.append(call)
        if call.is_open or (tool := call.tool) is None:
            return
        found = list(check_call(call, self._config.limits))
        if tool.schema and (call.sent is not None or self._validated[tool] < _MAX_VALIDATED):
            self._validated[tool] += 1
            found += check_input(call, self._root_of(tool))
        for rule, message in found:
            self._conduct[rule, call.name, call.document] = Seen(rule, message, tool, call)

    def _finding(self, seen: Seen) -> Finding | None:
        rule, name = RULES[seen.rule], seen.tool.name if seen.tool else None
        severity = self._config.rules.get(seen.rule, rule.severity)
        if severity == "off" or seen.rule in self._config.ignore.get(name or "", ()):
            return None
        return Finding(seen.rule, severity, name, seen.message, rule.why, seen.fix or rule.fix, seen.tool, seen.entry)


def findings_of(state: State, config: LintConfig | None = None, *, whole_log: bool = True) -> list[Finding]:
    linter = Linter(state, config or LintConfig(), whole_log=whole_log)
    for _ in linter.update():
        pass
    return linter.findings
