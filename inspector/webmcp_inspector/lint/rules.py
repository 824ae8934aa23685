"""Each lint rule: its severity, why it matters, and how to fix it."""

from typing import Literal, NamedTuple

from webmcp_inspector.model import Entry, Tool

Severity = Literal["error", "warning", "info"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "info")


class Rule(NamedTuple):
    """A lint rule's default severity and its explanation."""

    severity: Severity
    why: str
    fix: str


class RuleHit(NamedTuple):
    """A breach of a rule, before the project's settings are applied. `entry` is its row in the timeline."""

    rule: str
    message: str
    tool: Tool | None = None
    entry: Entry | None = None
    fix: str = ""


class Finding(NamedTuple):
    """A breach of a rule as it is reported. `name` is the tool's name, or None for the page as a whole."""

    rule: str
    severity: Severity
    name: str | None
    message: str
    why: str
    fix: str
    tool: Tool | None
    entry: Entry | None


_CONTEXT = "Every character is sent to the model at each turn, and an agent may cut off the rest."
RULES = {
    "missing-tool": Rule("error", "An agent cannot use a tool that the browser does not have.", "Fix the cause."),
    "missing-description": Rule(
        "warning", "An agent chooses a tool by its description.", "Say what the tool does and what it returns."
    ),
    "similar-descriptions": Rule(
        "warning", "An agent cannot tell which of them to call.", "Say in each what sets it apart, or merge the tools."
    ),
    "undescribed-parameter": Rule(
        "info",
        "An agent has to guess what to put there.",
        "Give it a description; in a form, a <label> or toolparamdescription.",
    ),
    "unnamed-form-field": Rule(
        "warning", "The field is not in the tool's schema, so an agent cannot fill it.", "Give it a name attribute."
    ),
    "long-name": Rule("info", _CONTEXT, "Shorten it, and leave the details to the description."),
    "long-description": Rule("info", _CONTEXT, "Keep what is needed to choose and call the tool."),
    "too-many-tools": Rule(
        "warning", "Agents choose worse among many tools.", "Register only those that the current view can handle."
    ),
    "invalid-schema": Rule("error", "An agent's client may reject the tool, or misread it.", "Fix the schema there."),
    "unknown-required": Rule(
        "error", "An agent must send a parameter of which it knows nothing.", "Add the property, or fix its spelling."
    ),
    "invalid-default": Rule(
        "warning", "An agent that copies the value sends invalid input.", "Change the value, or widen the schema."
    ),
    "contradictory-hint": Rule(
        "warning", "An agent decides by the hints whether to ask the person first.", "Make the hint say what it does."
    ),
    "risky-autosubmit": Rule(
        "error", "The form is sent before the person has seen it.", "Remove toolautosubmit, so that the person submits."
    ),
    "instructions-in-description": Rule(
        "warning", "Agents treat that as an attack, and it hides things from the person.", "Only describe the tool."
    ),
    "hidden-characters": Rule("error", "A model reads what a reviewer cannot see.", "Remove them."),
    "duplicate-name": Rule(
        "warning", "An agent that goes by name may call the wrong frame's tool.", "Give each its own name."
    ),
    "late-registration": Rule(
        "info", "An agent that looks once the page has loaded finds nothing.", "Register before fetching data."
    ),
    "churn": Rule(
        "warning",
        "Each time, agents read the tools again, and a call in between finds none.",
        "Register once, and let the handler read the latest state.",
    ),
    "state-in-description": Rule(
        "warning",
        "An agent acts on the description that it read last, which is soon stale.",
        "Keep the description fixed, and return the state from a tool.",
    ),
    "cancel-ignored": Rule(
        "warning",
        "The agent and the person believe that it was stopped.",
        "Pass the signal to fetch and timers, and check it before the step that cannot be undone.",
    ),
    "thrown-error": Rule(
        "warning", "The agent is told only that the call failed.", 'Return the error as a value: {error: "…"}.'
    ),
    "oversized-result": Rule("warning", _CONTEXT, "Return a summary or a page of results."),
    "empty-result": Rule(
        "warning", "The agent cannot tell what happened.", "Return plain JSON that describes the new state."
    ),
    "slow-result": Rule("info", "An agent may give up and call again.", "Answer sooner, and offer a tool for status."),
    "invalid-input-accepted": Rule(
        "warning",
        "The browser validates nothing, so a wrong guess of an agent's goes through.",
        "Check the input in the handler, and return an error.",
    ),
    "partial-batch": Rule(
        "warning",
        "An agent sees part of a set of tools that may only make sense together.",
        "Register them with one signal, and abort it if any registration fails.",
    ),
}
