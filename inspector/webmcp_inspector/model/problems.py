"""Why a tool is missing: each cause with its fix."""

from collections.abc import Iterator
from typing import NamedTuple

from webmcp_inspector.model.events import FormFault, Location, RegistrationRejected
from webmcp_inspector.model.pages import Document
from webmcp_inspector.model.state import State


class Problem(NamedTuple):
    code: str
    cause: str
    fix: str
    document: Document
    location: Location | None = None

    @property
    def statement(self) -> str:
        where = f" ({self.location})" if self.location else ""
        return f"{self.cause.removesuffix('.')}{where}."

    @property
    def message(self) -> str:
        return f"{self.statement} {self.fix}".rstrip()


_UNSUPPORTED = {
    "no-webmcp": (
        "This browser has no WebMCP: document.modelContext is missing in {url}.",
        "Use Chromium, Chrome or Edge 156 or newer. A browser that you start yourself needs --enable-features=WebMCP.",
    ),
    "insecure-context": (
        "{url} is not a secure context, so it has no document.modelContext.",
        "Serve it, and every page around it, over HTTPS or from localhost.",
    ),
    "permissions-policy": (
        "A Permissions-Policy header forbids tools in {url}.",
        "Remove tools=() from the header, or allow the origin, as in tools=(self).",
    ),
    "iframe-allow": (
        "The cross-origin iframe {url} may not use WebMCP.",
        'Add allow="tools" to its <iframe> element, and to each iframe around it.',
    ),
    "origin-keying": (
        "{url} is not origin-keyed, and WebMCP needs that.",
        "Remove the Origin-Agent-Cluster: ?0 header, and do not set document.domain.",
    ),
}
_NAME_RULE = "A name is 1 to 128 of A-Z, a-z, 0-9, _, . and -."
_FORM_FAULTS = {
    "form-missing-name": ("{markup} has no toolname.", "Add a toolname attribute."),
    "form-missing-description": (
        "The form “{name}” has no tooldescription.",
        "Add a tooldescription attribute.",
    ),
    "invalid-name": ("The form “{name}” has an invalid toolname.", _NAME_RULE),
    "duplicate-name": (
        "The form “{name}” has a duplicate name: another tool has it.",
        "Give each tool its own.",
    ),
}
# By the words of Chromium's message.
_REJECTIONS = {
    "duplicate": (
        "duplicate-name",
        "Abort the first registration's signal before you register the name again.",
    ),
    "invalid tool name": ("invalid-name", _NAME_RULE),
    "description": ("missing-description", "Give the tool a description that is not empty."),
}


def problems(state: State) -> list[Problem]:
    return [problem for document in state.documents_in_order() for problem in _of_document(document)]


def webmcp_unavailable(document: Document) -> bool:
    return document.support not in (None, "native") and not document.tools


def _of_document(document: Document) -> Iterator[Problem]:
    yield from (Problem(each.code, each.message, "", document) for each in document.listed_problems)
    if document.crashed:
        fix = "Reload it. Chromium 156 crashes when a tool returns a Symbol, or a schema or result is about 300 deep."
        yield Problem("crashed", f"The renderer of {document.url} crashed.", fix, document)
    elif document.load_error or document.support is None or (document.url == "about:blank" and not document.parent):
        return
    elif document.support != "native":
        # Most foreign iframes, such as adverts and videos, never meant to offer tools.
        indifferent = document.probed and not (document.api_reads or document.form_faults)
        if document.parent is None or not indifferent:
            cause, fix = _UNSUPPORTED[document.support]
            yield Problem(document.support, cause.format(url=document.url[:200]), fix, document)
    else:
        if document.http_status >= 400 and document.parent is None and not document.tools:
            cause = f"The server answered {document.url[:200]} with HTTP status {document.http_status}."
            yield Problem("http-error", cause, "Check the address, and whether it needs a login.", document)
        yield from (_of_rejection(document, rejection) for rejection in document.rejections.values())
        yield from (_of_form(document, fault) for fault in document.form_faults)
        if (read := document.api_reads.get("navigator")) and _looked_only_there(document):
            cause = "The page looks only for navigator.modelContext, the old name, which this browser lacks."
            yield Problem("legacy-api", cause, "Use document.modelContext.", document, read.location)


def _looked_only_there(document: Document) -> bool:
    scripted = document.has_polyfill or "document" in document.api_reads
    return not scripted and all(tool.kind == "form" for tool in document.tools.values())


def _of_rejection(document: Document, rejection: RegistrationRejected) -> Problem:
    known = (found for words, found in _REJECTIONS.items() if words in rejection.message.lower())
    code, fix = next(known, ("registration-rejected", "Mend the arguments of registerTool."))
    cause = f"Registering “{rejection.tool}” was rejected with {rejection.error}: {rejection.message}"
    return Problem(code, cause, fix, document, rejection.location)


def _of_form(document: Document, fault: FormFault) -> Problem:
    cause, fix = _FORM_FAULTS[fault.fault]
    return Problem(fault.fault, cause.format(name=fault.name, markup=fault.markup), fix, document)


_LOAD_ADVICE = {
    "CONNECTION_REFUSED": "Nothing listens at that address. Start the server, or check the port.",
    "NAME_NOT_RESOLVED": "The host name is unknown. Check its spelling, and your network.",
    "ERR_CERT": "Its certificate is not trusted.",
    "SSL_PROTOCOL": "The server does not speak HTTPS. Try http:// instead.",
    "AUTH_CREDENTIALS": "It needs a user name and a password.",
    "UNSAFE_PORT": "Chromium never connects to that port. Serve the page on another.",
    "RESPONSE_CODE": "The server answered with an error and no page. Check the address.",
}


def load_advice(error: str) -> str:
    advice = next((text for code, text in _LOAD_ADVICE.items() if code in error), "Check the address and the server.")
    return f"{advice} ({error})"
