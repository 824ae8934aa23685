import json
import subprocess
import sys

COMMAND = [sys.executable, "-m", "webmcp_inspector_ui"]


def inspector(*arguments, status=0, **options):
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)], capture_output=True, encoding="utf-8", timeout=120, **options
    )
    assert "Traceback" not in done.stderr
    assert done.returncode == status, done.stderr + done.stdout
    return done


def inspector_json(*arguments, **options):
    return json.loads(inspector(*arguments, "--json", **options).stdout)
