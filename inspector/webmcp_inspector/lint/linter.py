"""Runs the rules over a state, looking at each registration and call once. It never calls a tool."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache

from webmcp_inspector.lint.config import LintConfig
from webmcp_inspector.lint.definition_rules import check_definition
from webmcp_inspector.lint.page_rules import check_page, description_key
from webmcp_inspector.lint.rules import RULES, SEVERITIES, Finding, RuleHit
from webmcp_inspector.lint.runtime_rules import RegistrationHistory, check_call, check_input
from webmcp_inspector.model import Call, Document, State, Tool
from webmcp_inspector.schema.fields import Field

# Of the calls that a page makes to one registration, this many have their input validated.
_MAX_VALIDATED = 100


class Linter:
    """Keeps `findings` up to date as a state grows. With `whole_log`, documents that were left still count."""

    def __init__(self, state: State, config: LintConfig, *, whole_log: bool = False) -> None:
        self.findings: list[Finding] = []
        self._state, self._config, self._whole_log = state, config, whole_log
        self._definition_hits: dict[Tool, tuple[object, list[RuleHit]]] = {}
        self._description_keys: dict[Tool, tuple[str, ...]] = {}
        self._registrations: defaultdict[tuple[Document, str], RegistrationHistory] = defaultdict(RegistrationHistory)
        self._runtime_hits: dict[tuple[str, str, Document], RuleHit] = {}
        self._validated: Counter[Tool] = Counter()
        self._root_of = lru_cache(maxsize=64)(lambda tool: Field.root(tool.schema))
        self._tools_seen = self._calls_seen = 0
        self._generation = state.generation
        self._unfinished: list[Call] = []

    def update(self) -> Iterator[None]:
        """Bring `findings` up to date. Yields after each small piece of work."""
        state, limits = self._state, self._config.limits
        tools = state.tools()
        for tool in tools:
            details = tool.changeable_details()
            if tool not in self._definition_hits or self._definition_hits[tool][0] != details:
                self._definition_hits[tool] = details, list(check_definition(tool, limits))
                self._description_keys[tool] = description_key(tool)
                yield
        self._definition_hits = {tool: self._definition_hits[tool] for tool in tools}
        self._description_keys = {tool: self._description_keys[tool] for tool in tools}
        self._follow_rollover()
        fresh, self._tools_seen = state.tool_history[self._tools_seen :], len(state.tool_history)
        for tool in fresh:
            for hit in self._registrations[tool.document, tool.key].check(tool, limits):
                self._runtime_hits[hit.rule, tool.name, tool.document] = hit
            yield
        self._follow_rollover()
        calls, self._unfinished = self._unfinished + state.calls[self._calls_seen :], []
        self._calls_seen = len(state.calls)
        for call in calls:
            self._check_call(call)
            yield
        current = set(state.documents.values())
        runtime = [hit for (*_, document), hit in self._runtime_hits.items() if self._whole_log or document in current]
        defined = (hit for _, each in self._definition_hits.values() for hit in each)
        found = map(self._finding, (*check_page(state, self._description_keys, limits), *runtime, *defined))
        self.findings = sorted(filter(None, found), key=lambda finding: SEVERITIES.index(finding.severity))

    def _follow_rollover(self) -> None:
        if self._generation != self._state.generation:
            self._generation, self._tools_seen, self._calls_seen, self._unfinished = self._state.generation, 0, 0, []
            for past in (self._registrations, self._validated, self._runtime_hits):
                past.clear()

    def _check_call(self, call: Call) -> None:
        awaits_probe = call.handler_started_at is not None and call.settled is None and not call.document_gone
        if call.is_open or awaits_probe:
            self._unfinished.append(call)
        if call.is_open or (tool := call.tool) is None:
            return
        found = list(check_call(call, self._config.limits))
        if tool.schema and (call.sent_input is not None or self._validated[tool] < _MAX_VALIDATED):
            self._validated[tool] += 1
            found += check_input(call, self._root_of(tool))
        for rule, message in found:
            self._runtime_hits[rule, call.name, call.document] = RuleHit(rule, message, tool, call)

    def _finding(self, hit: RuleHit) -> Finding | None:
        rule, name = RULES[hit.rule], hit.tool.name if hit.tool else None
        severity = self._config.rules.get(hit.rule, rule.severity)
        if severity == "off" or hit.rule in self._config.ignore.get(name or "", ()):
            return None
        return Finding(hit.rule, severity, name, hit.message, rule.why, hit.fix or rule.fix, hit.tool, hit.entry)


def findings_of(state: State, config: LintConfig | None = None, *, whole_log: bool = True) -> list[Finding]:
    linter = Linter(state, config or LintConfig(), whole_log=whole_log)
    for _ in linter.update():
        pass
    return linter.findings
