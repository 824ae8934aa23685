"""Why a tool is missing: each cause with its fix."""

from collections.abc import Iterator
from typing import NamedTuple

from webmcp_inspector.model import Document, State
from webmcp_inspector.model.events import ApiRead, InvalidForm, Location, RegistrationRejected
from webmcp_inspector.model.pages import ScriptError


class Problem(NamedTuple):
    """A reason why a document's tools may be missing, with its fix."""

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
        'Add allow="tools" to its <iframe> element, and to each iframe around it. If its src is on another origin '
        'than it ends up on, write allow="tools {origin}".',
    ),
    "origin-keying": (
        "{url} is not origin-keyed, and WebMCP needs that.",
        "Remove the Origin-Agent-Cluster: ?0 header, and do not set document.domain.",
    ),
}
_POLICY_IN_IFRAME = (
    "A Permissions-Policy header, its own or that of a page around it, forbids tools in the iframe {url}.",
    'Remove tools=() from the header. A page around it must name its origin, as in tools=(self "{origin}").',
)
_NAME_RULE = "A name has 1 to 128 characters: ASCII letters, digits, underscores, dots and hyphens."
_INVALID_FORMS = {
    "form-missing-name": ("{markup} has no toolname.", "Add a toolname attribute."),
    "form-missing-description": ("The form “{name}” has no tooldescription.", "Add a tooldescription attribute."),
    "invalid-name": ("The form “{name}” has an invalid toolname.", _NAME_RULE),
    "duplicate-name": ("The form “{name}” has a duplicate name: another tool has it.", "Give each tool its own."),
}
_DUPLICATE = "duplicate-name", "Remove the first registration, by its signal, before you register the name again."
# By the words in the first line of Chromium's message, or of a polyfill's.
_REJECTIONS = {
    "duplicate": _DUPLICATE,
    "tool already registered": _DUPLICATE,
    "invalid tool name": ("invalid-name", _NAME_RULE),
    "description": ("missing-description", "Give the tool a description that is not empty."),
}


def problems(state: State) -> list[Problem]:
    found = [problem for document in state.documents_in_order() for problem in _of_document(document)]
    if found or any(document.first_tool for document in state.documents.values()):
        return found
    # Only when nothing else explains an empty list: most pages have an error that has no bearing on their tools.
    fix = "It may have kept tools from being registered. Fix it, and reload."
    for document in state.documents_in_order():
        if document.script_error and (document.parent is None or document.api_reads):
            text, location = describe_script_error(document.script_error)
            found.append(Problem("script-error", f"A script failed: {text}", fix, document, location))
    return found


def describe_script_error(error: ScriptError) -> tuple[str, Location | None]:
    if isinstance(error, tuple):
        request, end = error
        return f"{request.url} did not load ({f'HTTP status {end.status}' if end.status >= 400 else end.error})", None
    return error.text.partition("\n")[0], error.location


def _of_document(document: Document) -> Iterator[Problem]:
    yield from (Problem(each.code, each.message, "", document) for each in document.listed_problems)
    if document.crashed:
        fix = "Reload it. Chromium 156 crashes when a tool returns a Symbol, or a schema or result is about 300 deep."
        yield Problem("crashed", f"The renderer of {document.url} crashed.", fix, document)
    elif document.load_error or document.support is None or (document.url == "about:blank" and not document.parent):
        return
    elif document.support != "native":
        # Most foreign iframes, such as adverts and videos, never meant to offer tools.
        indifferent = document.probed and not (document.api_reads or document.invalid_forms)
        if document.parent is None or not indifferent:
            by_policy_in_iframe = document.parent and document.support == "permissions-policy"
            texts = _POLICY_IN_IFRAME if by_policy_in_iframe else _UNSUPPORTED[document.support]
            cause, fix = (text.format(url=document.url[:200], origin=document.origin) for text in texts)
            yield Problem(document.support, cause, fix, document)
        if document.support in ("no-webmcp", "insecure-context"):  # So they are a polyfill's.
            yield from (_of_rejection(document, rejection) for rejection in document.rejections.values())
    else:
        if document.http_status >= 400 and document.parent is None and not document.tools:
            cause = f"The server answered {document.url[:200]} with HTTP status {document.http_status}."
            yield Problem("http-error", cause, "Check the address, and whether it needs a login.", document)
        yield from (_of_rejection(document, rejection) for rejection in document.rejections.values())
        yield from (_of_form(document, form) for form in document.invalid_forms)
        if (read := document.api_reads.get("navigator")) and (cause := _reliance_on_old_name(document, read)):
            yield Problem("legacy-api", cause, "Use document.modelContext.", document, read.location)


def _reliance_on_old_name(document: Document, read: ApiRead) -> str:
    old_name = "navigator.modelContext, the old name, which this browser lacks."
    if (other := document.api_reads.get("document")) is None:
        scripted = document.has_polyfill or any(not tool.is_form for tool in document.tools.values())
        return "" if scripted else f"The page looks only for {old_name}"
    # A polyfill that stands aside has read the present name earlier, in a function of its own.
    if document.first_tool is None and other.at < read.at and _function_of(other) != _function_of(read):
        return f"The page has registered no tool, and last looked for {old_name}"
    return ""


def _function_of(read: ApiRead) -> tuple[str, str] | None:
    return read.location and (read.location.url, read.location.function)


def _of_rejection(document: Document, rejection: RegistrationRejected) -> Problem:
    first_line = rejection.message.partition("\n")[0].lower()
    known = (found for words, found in _REJECTIONS.items() if words in first_line)
    code, fix = next(known, ("registration-rejected", "Fix the arguments of registerTool."))
    cause = f"Registering “{rejection.tool}” was rejected with {rejection.error}: {rejection.message}"
    return Problem(code, cause, fix, document, rejection.location)


def _of_form(document: Document, form: InvalidForm) -> Problem:
    cause, fix = _INVALID_FORMS[form.reason]
    return Problem(form.reason, cause.format(name=form.name, markup=form.markup), fix, document)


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
