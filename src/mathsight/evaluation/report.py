"""The HTML report: scores, then errors by kind with input, answer and re-rendered answer."""

import base64
import io
from collections.abc import Callable
from typing import Any

from jinja2 import Environment, PackageLoader
from PIL import Image

from mathsight.evaluation.pictures import draw
from mathsight.evaluation.scoring import Verdict

EXAMPLES_PER_KIND = 40
SCORE_NAMES = {
    "formulas": "Formulas",
    "image_match": "Image match",
    "symbol_match": "Symbol match",
    "image_match_arrays": "Image match on arrays",
    "exact_match": "Exact match, canonical",
    "exact_match_crohme": "Exact match, CROHME tokens",
    "bleu": "BLEU, IM2LATEX spelling",
    "bleu_canonical": "BLEU, canonical",
    "edit_score": "Edit score",
    "compiles": "Answers that compile",
}


def render_report(
    summary: dict[str, Any],
    verdicts: list[Verdict],
    load_input: Callable[[str], Image.Image | None],
) -> str:
    """One page that needs no other file."""
    examples = {
        kind: [
            {
                "verdict": verdict,
                "input": _data_url(load_input(verdict.name)),
                "rendered": _data_url(
                    Image.fromarray(255 - draw(verdict.picture)) if verdict.picture else None
                ),
            }
            for verdict in [v for v in verdicts if v.kind == kind][:EXAMPLES_PER_KIND]
        ]
        for kind in summary["errors"]
    }
    templates = Environment(loader=PackageLoader(__package__, "."), autoescape=True)
    return templates.get_template("report.html").render(
        summary=summary, names=SCORE_NAMES, examples=examples
    )


def _data_url(image: Image.Image | None) -> str:
    if image is None:
        return ""
    image.save(stream := io.BytesIO(), "PNG")
    return "data:image/png;base64," + base64.b64encode(stream.getvalue()).decode()
