"""Writes src/jinja/fixtures/renders.json: what Python `transformers` renders for each line of templates.txt."""

import json
from pathlib import Path

from transformers.utils.chat_template_utils import _compile_jinja_template

FOLDER = Path(__file__).parent.parent / "src/jinja/fixtures"
VARIABLES = {
    "text": "\n\n    return 1\n",
    "emoji": "a😀b😀",
    "items": [3, 1, 2],
    "numbers": {"2024": 100.0, "2023": 1e-7, "big": 12345678901234567890, "huge": 1e22},
    "row": {"name": "é<'>", "flag": True, "nil": None, "list": [1, {}]},
    "people": [{"name": "b", "age": 3, "nick": "B"}, {"name": "A", "age": 0}],
}


def render(template: str) -> str | None:
    try:
        return str(_compile_jinja_template(template).render(**VARIABLES))
    except Exception:
        return None


lines = (FOLDER / "templates.txt").read_text().splitlines()
templates = [line.replace("↵", "\n").replace("␍", "\r") for line in lines]
fixtures = {"variables": VARIABLES, "cases": [[template, render(template)] for template in templates]}
(FOLDER / "renders.json").write_text(json.dumps(fixtures, indent=1) + "\n")
