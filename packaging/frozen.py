"""The entry point of the bundled app, in which sys.executable is the app itself."""

import os
import sys

import platformdirs

# Or else Playwright would download into the bundle, which may be read-only.
os.environ.setdefault("PLAYWRIGHT_BROWSERS_PATH", platformdirs.user_cache_dir("ms-playwright", appauthor=False))
# The bundle's libraries are loaded by now, and must not reach the browser.
os.environ.pop("LD_LIBRARY_PATH", None)
if "LD_LIBRARY_PATH_ORIG" in os.environ:
    os.environ["LD_LIBRARY_PATH"] = os.environ["LD_LIBRARY_PATH_ORIG"]

# The two things that the inspector asks of another Python.
if sys.argv[1:3] == ["-m", "playwright"]:
    from playwright.__main__ import main

    del sys.argv[1:3]
    main()
elif sys.argv[1:2] == ["-c"]:
    from PySide6.QtWidgets import QApplication

    QApplication([])
else:
    from webmcp_inspector_ui.main import main

    main()
