"""The lint rules on a page's tools taken together."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator

from webmcp_inspector.lint.config import Limits
from webmcp_inspector.lint.rules import RuleHit
from webmcp_inspector.model import Document, State, Tab, Tool
from webmcp_inspector.views.problems import problems

_FILLERS = frozenset(("a", "an", "the", "this", "tool", "of", "for", "and", "s"))
_SAME_BATCH_MS = 50


def description_key(tool: Tool) -> tuple[str, ...]:
    """Return a key that is equal for descriptions that differ only in case, punctuation, articles and plurals."""
    words = re.findall(r"\w+", tool.description[:5000].lower())
    return tuple(word.removesuffix("s") for word in words if word not in _FILLERS)


def check_page(state: State, description_keys: dict[Tool, tuple[str, ...]], limits: Limits) -> Iterator[RuleHit]:
    yield from (RuleHit("missing-tool", each.statement, fix=each.fix) for each in problems(state))
    by_tab: defaultdict[Tab, list[Tool]] = defaultdict(list)
    for document in state.documents_in_order():
        by_tab[document.tab] += (tool for tool in document.tools.values() if tool in description_keys)
        yield from _of_document(document, limits)
    for tools in by_tab.values():
        if len(tools) > limits.tools:
            yield RuleHit("too-many-tools", f"The page offers {len(tools):,} tools; up to {limits.tools} are advised.")
        named: dict[str, Tool] = {}
        described: dict[tuple[str, ...], Tool] = {}
        for tool in tools:
            if (other := named.setdefault(tool.name, tool)).document is not tool.document:
                urls = f"{other.document.url[:120]} and {tool.document.url[:120]}"
                yield RuleHit("duplicate-name", f"It is in {urls}.", tool)
            elif (key := description_keys[tool]) and (other := described.setdefault(key, tool)).name != tool.name:
                yield RuleHit("similar-descriptions", f"Its description says the same as that of {other.name}.", tool)


def _of_document(document: Document, limits: Limits) -> Iterator[RuleHit]:
    if "RequiredParameterMissingName" in document.form_issues:
        yield RuleHit("unnamed-form-field", f"A required field of a tool form in {document.url[:120]} has no name.")
    elif "ParameterMissingName" in document.form_issues:
        yield RuleHit("unnamed-form-field", f"A field of a tool form in {document.url[:120]} has no name.")
    for rejection in document.rejections.values():
        near = (tool for tool in document.tools.values() if abs(tool.added_at - rejection.at) <= _SAME_BATCH_MS)
        if rejection.tool not in document.tools and (sibling := next((t for t in near if t.kind == "script"), None)):
            yield RuleHit("partial-batch", f"It was registered with “{rejection.tool}”, which was rejected.", sibling)
            break
    first, loaded_at = document.first_tool, document.loaded_at
    before_interaction = first and (document.first_interaction_at or math.inf) > first.added_at
    is_late = first and loaded_at and first.added_at - loaded_at > limits.late_ms
    if first and loaded_at and is_late and before_interaction and not document.joined_late:
        seconds = (first.added_at - loaded_at) / 1000
        yield RuleHit("late-registration", f"The page's first tool came {seconds:.1f} s after it had loaded.", first)
