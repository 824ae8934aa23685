"""A call as text to paste elsewhere. Secrets are masked, as in a capture."""

import os
import re
import shlex

from webmcp_inspector import jsontext
from webmcp_inspector.errors import BadInput
from webmcp_inspector.model import Call, State
from webmcp_inspector.model.lookup import lookup_name
from webmcp_inspector.redaction.redactor import Redactor
from webmcp_inspector.report.json_output import call_json


def as_json(state: State, redactor: Redactor, call: Call) -> str:
    document = call_json(state, call) | {"input": redactor.input(call.input, call.tool)}
    fixed = ("tool", "outcome", "durationMs")
    masked = {key: part if key in fixed else redactor.value(part) for key, part in document.items()}
    return jsontext.dumps(masked, indent=2)


def as_script(redactor: Redactor, call: Call) -> str:
    given = jsontext.dumps(redactor.input(call.input, call.tool))
    # In an object literal this key would set the prototype.
    given = f"JSON.parse({jsontext.dumps(given)})" if '"__proto__"' in given else given
    frame = f"// In the frame {jsontext.dumps(redactor.text(call.document.url))}\n" if call.document.parent else ""
    wanted = f"(t) => t.name === {jsontext.dumps(call.name)} && t.window === window"
    tool = f"(await document.modelContext.getTools()).find({wanted})"
    return f"{frame}await document.modelContext.executeTool(\n  {tool},\n  {given},\n)"


def as_command(redactor: Redactor, call: Call, target: str, *, powershell: bool = os.name == "nt") -> str:
    given = redactor.input(call.input, call.tool)
    options = ["--input", jsontext.dumps(given)] if given else []
    options += ["--frame", redactor.text(call.document.url)] if call.document.parent else []
    places = [redactor.text(target), lookup_name(call.tool) if call.tool else call.name]
    words = [*options, "--", *places] if any(word.startswith("-") for word in places) else [*places, *options]
    if not all(word.isprintable() for word in (*places, call.document.url)):
        raise BadInput("The tool's name or address has characters that are not safe to paste into a terminal.")
    return " ".join(["webmcp-inspector", "call", *map(_powershell_word if powershell else shlex.quote, words)])


def _powershell_word(word: str) -> str:
    # PowerShell takes curly quotes for straight ones.
    return word if re.fullmatch(r"[\w-]+", word) else "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"
