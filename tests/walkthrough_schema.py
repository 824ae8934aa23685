"""Writes the published JSON Schema of walkthroughs: .venv/bin/python -m tests.walkthrough_schema"""

import json
from pathlib import Path

from webmcp_inspector.walkthrough.file.steps import json_schema

if __name__ == "__main__":
    path = Path(__file__).parent.parent / "docs" / "walkthrough.schema.json"
    path.write_text(json.dumps(json_schema(), indent=1) + "\n", encoding="utf-8")
