"""Makes dist/webmcp-inspector, and tries it with a real call. dev.py bundle runs this."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

from webmcp_inspector_resources import ICON

HERE = Path(__file__).resolve().parent
BUILD, FOLDER = HERE.parent / "build", HERE.parent / "dist" / "webmcp-inspector"


def draw_icon() -> Path:
    path = BUILD / f"webmcp-inspector.{ {'win32': 'ico', 'darwin': 'icns'}.get(sys.platform, 'png') }"
    reader = QImageReader(str(ICON))
    reader.setScaledSize(QSize(256, 256))
    BUILD.mkdir(exist_ok=True)
    if not reader.read().save(str(path)):
        sys.exit(f"The icon could not be written to {path}.")
    return path


def smoke_test() -> None:
    with tempfile.TemporaryDirectory() as elsewhere:
        environment = os.environ | {"WEBMCP_INSPECTOR_HOME": elsewhere, "QT_QPA_PLATFORM": "offscreen"}

        def run(*arguments: str) -> str:
            command = [str(FOLDER / "webmcp-inspector"), *arguments]
            return subprocess.check_output(command, cwd=elsewhere, env=environment, text=True, timeout=120)

        report = json.loads(run("call", "demo:", "add_to_cart", "--input", '{"sku": "TENT-2P"}', "--json"))
        if report["output"]["itemCount"] != 1 or "Qt opens" not in run("doctor"):
            sys.exit("The bundle failed its smoke test.")
        run("run", str(HERE.parent / "examples" / "buy-a-tent.yaml"), "--html", "report.html")


def main() -> None:
    icon = draw_icon()
    places = ["--distpath", str(FOLDER.parent), "--workpath", str(BUILD)]
    command = [sys.executable, "-m", "PyInstaller", "--noconfirm", "--log-level=WARN", *places]
    subprocess.run(
        [*command, str(HERE / "webmcp-inspector.spec")], env=os.environ | {"BUNDLE_ICON": str(icon)}, check=True
    )
    for extra in (icon, HERE / "webmcp-inspector.desktop"):
        shutil.copy(extra, FOLDER)
    smoke_test()
    print(f"{FOLDER} is ready, and made a real call.")


main()
