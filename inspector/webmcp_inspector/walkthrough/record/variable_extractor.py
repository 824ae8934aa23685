"""Turns secrets, and values that a step saved, into variables as they are recorded."""

import re
from typing import Any

from webmcp_inspector import jsontext
from webmcp_inspector.model import Tool
from webmcp_inspector.redaction.redactor import Redactor
from webmcp_inspector.redaction.secrets import MASK, secrets_of_call, split_words, with_replaced
from webmcp_inspector.walkthrough.file.document import Walkthrough
from webmcp_inspector.walkthrough.file.variables import REFERENCE, escaped, map_texts, unused_name

# A shorter text that equals a saved one may do so by chance.
_MIN_SAVED_LENGTH = 4


class VariableExtractor:
    """Replaces secrets and saved values by ${name}. `variables` gets their values, which stay in memory only."""

    def __init__(self, redactor: Redactor, variables: dict[str, Any]) -> None:
        self._redactor, self._variables = redactor, variables
        self.saved: dict[str, Any] = {}

    def secret(self, hint: str, value: Any) -> str:
        self._redactor.known.add(value)
        known = self._variables
        name = next((name for name, each in known.items() if jsontext.equal(each, value)), None)
        if name is None:
            name = unused_name("_".join(split_words(hint)) or "secret", known)
            known[name] = value
        return f"${{{name}}}" if isinstance(value, str) else f"${{{name}:json}}"

    def text(self, text: str) -> str:
        if len(text) >= _MIN_SAVED_LENGTH and (name := next((n for n, v in self.saved.items() if v == text), None)):
            return f"${{{name}}}"
        return self._without_secrets(escaped(text))

    def _without_secrets(self, text: str) -> str:
        kept = self._redactor.text(text).split(MASK)
        if len(kept) == 1 or MASK in text:
            return text
        written, position = kept[0], len(kept[0])
        for number, part in enumerate(kept[1:], 2):
            end = len(text) - len(part) if number == len(kept) else text.find(part, position + 1)
            parameter = re.search(r"(\w{1,60})=$", written[-62:])
            written += self.secret(parameter[1] if parameter else "secret", text[position:end]) + part
            position = end + len(part)
        return written

    def input(self, value: Any, tool: Tool | None) -> Any:
        secrets = secrets_of_call(value, tool)
        names = {path: next((key for key in reversed(path) if isinstance(key, str)), "") for path in secrets}
        variables = {path: self.secret(names[path], secret) for path, secret in secrets.items()}
        return with_replaced(map_texts(with_replaced(value, dict.fromkeys(secrets)), self.text), variables)

    def extract_late_secrets(self, walkthrough: Walkthrough) -> None:
        """Replace values that were recorded before they were known to be secrets. Saved steps are left alone."""

        def replaced(text: str) -> str:
            has_secret = not REFERENCE.search(text) and self._redactor.known.occurs_in(text)
            return self._without_secrets(text) if has_secret else text

        for block in [each for each in walkthrough.blocks if each.text not in walkthrough.saved_text]:
            for key in ("input", "value", "goto", "text", "expect"):
                if key in block.raw and (value := map_texts(block.raw[key], replaced)) != block.raw[key]:
                    walkthrough.set(block, key, value=value)
