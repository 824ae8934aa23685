#!/usr/bin/env python3
"""Sets up a checkout and runs it. Needs only Python 3.11 or newer.

python3 packaging/dev.py run [ARGS]     the inspector
python3 packaging/dev.py test [ARGS]    linter, types, import contracts and tests; with ARGS, only pytest
python3 packaging/dev.py bench [ARGS]   the benchmark; see --help
python3 packaging/dev.py soak [ARGS]    ten minutes with a page that never rests; see --help
python3 packaging/dev.py bundle         a stand-alone app in dist/, tried with a real call
"""

import hashlib
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = str(BIN / "python")
CONSTRAINTS = ROOT / "packaging" / "constraints.txt"
LIBRARY_APPS = ROOT / "tests" / "libraries"

QT_PACKAGES = [
    *("libegl1", "libgl1", "libdbus-1-3", "libfontconfig1", "libglib2.0-0", "fonts-dejavu-core"),
    *("libxkbcommon-x11-0", "libx11-xcb1", "libxcb-cursor0", "libxcb-icccm4", "libxcb-image0", "libxcb-keysyms1"),
    *("libxcb-randr0", "libxcb-render-util0", "libxcb-shape0", "libxcb-xinerama0", "libxcb-xkb1"),
]
HAS_BROWSER = "from webmcp_inspector.browser.launch.find import installed_browsers as f; raise SystemExit(not f())"


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def run(*command: str, folder: Path = ROOT) -> None:
    """Run a set-up step. What it prints is progress, so it stays off standard output."""
    if subprocess.call(command, cwd=folder, stdout=sys.stderr):
        sys.exit(f"This step failed: {shlex.join(command)}")


def once(name: str, inputs: list[Path], step: Callable[[], bool | None]) -> None:
    """Do the step unless it has succeeded here with the same inputs."""
    digest = hashlib.sha256(b"".join([bytes(ROOT), *(path.read_bytes() for path in inputs)])).hexdigest()
    stamp = VENV / f"{name}.done"
    if not (stamp.exists() and stamp.read_text() == digest) and step() is not False:
        stamp.write_text(digest)


def is_debian_like() -> bool:
    return bool(shutil.which("apt-get") and shutil.which("dpkg-query"))


def apt_install(packages: list[str]) -> bool:
    """Install the packages that are missing. Return False if the person declines."""
    fields = "${db:Status-Status} ${Package} ${Provides}\n"
    listing = subprocess.run(["dpkg-query", "-W", "-f", fields], capture_output=True, text=True).stdout
    present = {
        word.strip(",") for line in listing.splitlines() if line.startswith("installed") for word in line.split()
    }
    if not (missing := [package for package in packages if package not in present]):
        return True
    sudo = [] if os.geteuid() == 0 else ["sudo"]
    update = [*sudo, "apt-get", "update", "-q"]
    install = [*sudo, "apt-get", "install", "-q", "-y", "--no-install-recommends", *missing]
    if sudo:
        say(f"System packages are missing. This installs them:\n  {shlex.join(update)} && {shlex.join(install)}")
        if not sys.stdin.isatty():
            return False
        say("Run it now? [y/N]")
        if input().strip().lower() not in ("y", "yes"):
            return False
    os.environ["DEBIAN_FRONTEND"] = "noninteractive"
    subprocess.call(update, stdout=sys.stderr)  # One broken source need not stop the install.
    run(*install)
    return True


def install_python_packages(extras: str) -> None:
    if not shutil.which("pip", path=BIN):
        say("Making .venv")
        if subprocess.call([sys.executable, "-c", "import ensurepip"], stderr=subprocess.DEVNULL) and is_debian_like():
            apt_install([f"python3.{sys.version_info.minor}-venv"])
        run(sys.executable, "-m", "venv", str(VENV))
    say("Installing Python packages")
    run(PYTHON, "-m", "pip", "install", "-q", "-c", str(CONSTRAINTS), "-e", f".{extras}")


def install_system_packages() -> bool:
    has_browser = subprocess.call([PYTHON, "-c", HAS_BROWSER]) == 0
    if not is_debian_like():
        return True  # The inspector itself offers to download a browser.
    # Ubuntu's Chromium is a snap, so there the inspector's download is the way.
    is_debian = "ubuntu" not in Path("/etc/os-release").read_text().lower()
    return apt_install(QT_PACKAGES + (["chromium", "chromium-sandbox"] if is_debian and not has_browser else []))


def install_test_tools() -> None:
    if subprocess.call([PYTHON, "-c", HAS_BROWSER]):
        run(PYTHON, "-m", "playwright", "install", "--no-shell", "--with-deps", "chromium")
    if is_debian_like():
        apt_install(["xvfb", *([] if shutil.which("npm") else ["nodejs", "npm"])])
    if not (npm := shutil.which("npm")):
        sys.exit("The tests on real libraries need Node.js 18 or newer with npm. Install it, and run this again.")
    flags = ["--no-audit", "--no-fund", "--no-package-lock", "--legacy-peer-deps", "--ignore-scripts"]
    run(npm, "install", *flags, "--loglevel=error", folder=LIBRARY_APPS)


def set_up(*, for_tests: bool) -> None:
    pins = [ROOT / "pyproject.toml", CONSTRAINTS]
    if for_tests:
        once("dev-packages", pins, lambda: install_python_packages("[dev]"))
    once("packages", pins, lambda: None if for_tests else install_python_packages(""))
    once("system", [Path(__file__)], install_system_packages)


def hand_over(*command: str) -> int:
    """Replace this process with the command where the system can, so that signals reach it."""
    if os.name == "posix":
        os.execv(command[0], command)
    return subprocess.call(command)


def test(arguments: list[str]) -> int:
    once("test-tools", [Path(__file__), LIBRARY_APPS / "package.json"], install_test_tools)
    checks = [["ruff", "check", "."], ["ruff", "format", "--check", "."], ["mypy"], ["lint-imports"]]
    commands = [*([] if arguments else checks), ["pytest", *(arguments or ["--numprocesses=2"])]]
    failed = [name for name, *rest in commands if subprocess.call([str(BIN / name), *rest], cwd=ROOT)]
    if failed:
        say(f"Failed: {', '.join(failed)}")
    return 1 if failed else 0


def main() -> int:
    command, *arguments = sys.argv[1:] or [""]
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("WebMCP Inspector needs Python 3.11 or newer.")
    if command not in ("run", "test", "bench", "soak", "bundle"):
        say(__doc__)
        return 0 if command in ("-h", "--help") else 2
    set_up(for_tests=command != "run")
    if command == "run":
        return hand_over(PYTHON, "-P", "-m", "webmcp_inspector_ui", *arguments)
    if command == "test":
        return test(arguments)
    if command == "bundle":
        once("bundler", [CONSTRAINTS], lambda: install_python_packages("[bundle]"))
        return hand_over(PYTHON, "-P", str(ROOT / "packaging" / "bundle.py"))
    os.chdir(ROOT)
    once("screen", [Path(__file__)], lambda: apt_install(["xvfb"]) if is_debian_like() else None)
    return hand_over(PYTHON, "-m", f"tests.{command}", *arguments)


if __name__ == "__main__":
    sys.exit(main())
