"""Results as JUnit XML: a suite for each walkthrough, and a case for each step."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from webmcp_inspector.views.safe_text import escape_unprintable, one_line
from webmcp_inspector.walkthrough.play.suite import WalkthroughResult


def junit_xml(results: list[WalkthroughResult]) -> str:
    root = Element("testsuites", name="webmcp-inspector")
    for result in results:
        title, file = result.walkthrough.title, str(result.walkthrough.path)
        suite = SubElement(root, "testsuite", name=title, file=file)
        if result.error:
            SubElement(SubElement(suite, "testcase", name="Start", classname=title), "error", message=str(result.error))
        for report, line in zip(result.reports, result.walkthrough.lines(), strict=False):
            details = {"classname": title, "file": file, "line": str(line), "time": f"{report.seconds:.3f}"}
            case = SubElement(suite, "testcase", details, name=report.numbered_title)
            if report.status == "skipped":
                SubElement(case, "skipped", message=report.message)
            elif report.status == "failed":
                SubElement(case, "failure", message=one_line(report.explanation, 300)).text = report.explanation
                SubElement(case, "system-out").text = f"[[ATTACHMENT|{result.capture}]]" if result.capture else ""
        _count(suite, result.seconds)
    _count(root, sum(result.seconds for result in results))
    indent(root)
    text = escape_unprintable(tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'


def _count(element: Element, seconds: float) -> None:
    for name, tag in {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}.items():
        element.set(name, str(len(element.findall(f".//{tag}"))))
    element.set("time", f"{seconds:.3f}")
