import os
import subprocess
from contextlib import contextmanager

from webmcp_inspector.doctor import has_screen


@contextmanager
def virtual_screen():
    """Yields the DISPLAY of a new X server."""
    read, write = os.pipe()
    command = ["Xvfb", "-displayfd", str(write), "-nolisten", "tcp", "-screen", "0", "1920x1200x24"]
    with subprocess.Popen(command, pass_fds=[write], stderr=subprocess.DEVNULL) as xvfb:
        os.close(write)
        try:
            with os.fdopen(read) as number:
                yield f":{number.readline().strip()}"
        finally:
            xvfb.terminate()


@contextmanager
def ensure_screen():
    if has_screen():
        yield
    else:
        with virtual_screen() as os.environ["DISPLAY"]:
            yield
