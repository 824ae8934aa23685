# PyInstaller's recipe; bundle.py runs it. One folder, without Chromium.
import os
import sys

from PyInstaller.utils.hooks import collect_data_files, copy_metadata

NAME = "webmcp-inspector"
ICON = os.environ["BUNDLE_ICON"] if sys.platform != "linux" else None

analysis = Analysis(
    ["frozen.py"],
    datas=[
        *collect_data_files("webmcp_inspector_resources"),
        *collect_data_files("qtawesome", includes=["fonts/codicon*"]),
        *copy_metadata(NAME),
    ],
    hiddenimports=["qtawesome", "PySide6.QtSvg"],
    excludes=["tkinter", "mypy", "hypothesis", "pytest", "setuptools", "PySide6.QtQml", "PySide6.QtQuick", "PySide6.QtTest"],
    # A docstring of an attribute is read from the source.
    module_collection_mode={"webmcp_inspector": "py", "webmcp_inspector_resources": "py"},
)
program = EXE(PYZ(analysis.pure), analysis.scripts, exclude_binaries=True, name=NAME, icon=ICON)
folder = COLLECT(program, analysis.binaries, analysis.datas, name=NAME)
if sys.platform == "darwin":
    BUNDLE(folder, name="WebMCP Inspector.app", icon=ICON)
