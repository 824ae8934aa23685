"""Values on their way into a walkthrough: a secret becomes a variable, and so does a value that a step saved."""

import re
from typing import Any

from webmcp_inspector.capture.masking import Masker
from webmcp_inspector.model import jsontext
from webmcp_inspector.model.pages import Tool
from webmcp_inspector.schema.secrets import MASK, secrets_of_call, with_replaced, words_of
from webmcp_inspector.walkthrough.document import Walkthrough
from webmcp_inspector.walkthrough.variables import REFERENCE, escaped, map_texts, unused_name

# A shorter text that equals a saved one may do so by chance.
_LEAST_SAVED = 4


class Keeper:
    """`variables` holds the values, in memory only, so that the window can replay at once."""

    def __init__(self, masker: Masker, variables: dict[str, Any]) -> None:
        self._masker, self._variables = masker, variables
        self.saved: dict[str, Any] = {}

    def secret(self, hint: str, value: Any) -> str:
        self._masker.known.add(value)
        known = self._variables
        name = next((name for name, each in known.items() if jsontext.same(each, value)), None)
        if name is None:
            name = unused_name("_".join(words_of(hint)) or "secret", known)
            known[name] = value
        return f"${{{name}{':json' * (not isinstance(value, str))}}}"

    def text(self, text: str) -> str:
        if len(text) >= _LEAST_SAVED and (name := next((n for n, each in self.saved.items() if each == text), None)):
            return f"${{{name}}}"
        return self._without_secrets(escaped(text))

    def _without_secrets(self, text: str) -> str:
        kept = self._masker.text(text).split(MASK)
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

    def sweep(self, walkthrough: Walkthrough, saved_text: str) -> None:
        """A value may have been recorded before it was known to be a secret. Steps that are on disk already stay."""

        def swept(text: str) -> str:
            return (
                text
                if REFERENCE.search(text) or not self._masker.known.occurs_in(text)
                else self._without_secrets(text)
            )

        for item in [each for each in walkthrough.items if each.text not in saved_text]:
            for key in ("input", "value", "goto", "text", "expect"):
                if key in item.raw and (value := map_texts(item.raw[key], swept)) != item.raw[key]:
                    walkthrough.set(item, key, value=value)
