"""Walkthroughs run unattended, each in a browser of its own."""

import os
import re
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from webmcp_inspector.browser.options import BrowserOptions
from webmcp_inspector.capture.masking import Masker
from webmcp_inspector.capture.writing import save_capture
from webmcp_inspector.errors import BadInput, InspectorError
from webmcp_inspector.lint.config import find_config, load_config
from webmcp_inspector.model.state import State
from webmcp_inspector.schema.secrets import MASK, is_secret_name
from webmcp_inspector.schema.values import UNSET
from webmcp_inspector.target import Targets, is_local
from webmcp_inspector.walkthrough.addresses import Addresses
from webmcp_inspector.walkthrough.document import Walkthrough
from webmcp_inspector.walkthrough.matching import shown
from webmcp_inspector.walkthrough.runner import Runner, Status, StepResult
from webmcp_inspector.walkthrough.variables import filled, from_environment, variable_for
from webmcp_inspector.workbench import Workbench


class Verdict(NamedTuple):
    """One step's result, in words and without secrets."""

    title: str
    line: int
    status: Status
    message: str = ""
    path: str = ""
    expected: str = ""
    actual: str = ""
    seconds: float = 0
    call: int | None = None

    @classmethod
    def of(cls, title: str, line: int, result: StepResult, masker: Masker) -> "Verdict":
        call, found = result.call, result.mismatch
        verdict = cls(
            masker.text(title),
            line,
            result.status,
            masker.text(result.message),
            seconds=result.seconds,
            call=call.number if call else None,
        )
        if found is None:
            return verdict
        secret = any(map(is_secret_name, re.findall(r"\w+", found.path)))
        sides = (value if value is UNSET else MASK if secret else masker.value(value) for value in found[1:])
        expected, actual = (shown(side, indent=2 if len(shown(side, 100)) > 80 else None) for side in sides)
        return verdict._replace(path=masker.text(found.path), expected=expected, actual=actual)

    def masked(self, masker: Masker) -> "Verdict":
        """Anew, for what proved to be a secret only later."""
        texts = ("title", "message", "path", "expected", "actual")
        return self._replace(**{name: masker.text(getattr(self, name)) for name in texts})  # type: ignore[arg-type]

    @property
    def explanation(self) -> str:
        sides = f"At {self.path}\n  expected: {self.expected}\n  actual:   {self.actual}" if self.path else ""
        return f"{self.message}\n{sides}".strip()


@dataclass
class Result:
    walkthrough: Walkthrough
    verdicts: list[Verdict] = field(default_factory=list)
    # Why it could not begin.
    error: InspectorError | None = None
    seconds: float = 0
    state: State | None = None
    capture: Path | None = None
    # The page after a failure, as a JPEG in base64.
    picture: str = ""

    @property
    def status(self) -> Status:
        judged = zip(self.verdicts, self.walkthrough.items, strict=False)
        statuses = {verdict.status for verdict, item in judged if "note" not in item.raw or verdict.status == "failed"}
        return "failed" if self.error or "failed" in statuses else "passed" if "passed" in statuses else "skipped"


def variables_for(walkthrough: Walkthrough, given: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """The values, and the names that have none."""
    needed = walkthrough.outside_variables()
    values = walkthrough.header.vars | from_environment(needed) | given
    return values, [name for name in needed if name not in values]


@dataclass(frozen=True)
class Plan:
    options: BrowserOptions
    url: str | None
    variables: dict[str, str]
    # Where the capture of a failure goes.
    captures: Path
    save: Path | None
    keep_states: bool

    def check(self, walkthrough: Walkthrough) -> None:
        """All that can be known to be wrong before a browser starts."""
        walkthrough.check_runnable()
        values, missing = variables_for(walkthrough, self.variables)
        if missing:
            name = missing[0]
            raise BadInput(f"{walkthrough.path} needs ${{{name}}}. Pass --var {name}=… or set {variable_for(name)}.")
        targets = Targets()
        try:
            Addresses(targets, filled(walkthrough.header.url, values, as_text=True), self.url)
        except BadInput as error:
            raise BadInput(f"{walkthrough.path}: {error}") from None
        finally:
            targets.close()

    async def run(self, walkthrough: Walkthrough, tell: Callable[[Verdict], None]) -> Result:
        bench, result, began = Workbench(replace(self.options, pictures=True)), Result(walkthrough), time.perf_counter()
        values = variables_for(walkthrough, self.variables)[0]
        for secret in from_environment(values).values():
            bench.masker.known.add(secret)
        try:
            addresses = Addresses(bench.targets, filled(walkthrough.header.url, values, as_text=True), self.url)
            place = urlsplit(addresses.start)
            bench.options = replace(bench.options, expose=place.netloc if is_local(place.hostname or "") else None)
            if self.save:
                bench.record_to(self.save, lambda _: None)
            runner = Runner(
                bench,
                addresses,
                values,
                walkthrough.header.timeout,
                lint=load_config(find_config(str(walkthrough.path))),
            )
            await bench.start()
            await runner.begin([item.step for item in walkthrough.items])
            await self._run_steps(bench, runner, result, tell)
            if bench.running and bench.browser.pictures and (self.keep_states or result.status == "failed"):
                await bench.browser.pictures.finish()
            if bench.running and bench.browser.pictures and result.status == "failed":
                seen = await bench.browser.pictures.now()
                await bench.masker.catch_up()
                result.picture = bench.masker.picture(*seen)
        except InspectorError as error:
            result.error = type(error)(bench.masker.text(str(error)))
        finally:
            writer = bench.writer
            await bench.close()
        result.seconds = time.perf_counter() - began
        await bench.masker.catch_up()
        result.verdicts = [verdict.masked(bench.masker) for verdict in result.verdicts]
        if writer and writer.fault:
            result.error = BadInput(writer.fault)
        if result.status == "failed" and bench.log.events:
            await self._keep_capture(bench, result)
        result.state = await bench.masker.masked_state() if self.keep_states else None
        return result

    async def _run_steps(
        self, bench: Workbench, runner: Runner, result: Result, tell: Callable[[Verdict], None]
    ) -> None:
        steps = [item.step for item in result.walkthrough.items]
        failed = False
        for index, line in enumerate(result.walkthrough.lines()):
            outcome = StepResult("skipped", "An earlier step failed.") if failed else await runner.run(steps, index)
            if outcome.status == "failed" or outcome.message:
                await bench.masker.catch_up()
            result.verdicts.append(verdict := Verdict.of(f"{index + 1}. {steps[index]}", line, outcome, bench.masker))
            if not failed:
                tell(verdict)
            failed |= outcome.status == "failed"

    async def _keep_capture(self, bench: Workbench, result: Result) -> None:
        assert result.walkthrough.path
        stem = "-".join(re.findall(r"\w+", os.path.relpath(result.walkthrough.path.with_suffix(""))))[-150:]
        try:
            await save_capture(bench.masker, path := self.save or self.captures / f"{stem}.failed.jsonl")
            result.capture = path
        except BadInput as error:
            result.error = result.error or error
