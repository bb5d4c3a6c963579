"""What the commands write for each image."""

import json
from typing import NamedTuple

from mathsight.cli.terminal import complain
from mathsight.errors import LatexError
from mathsight.formats import Format
from mathsight.latex.spacing import SPACE_TOKENS
from mathsight.recognition.result import DOUBTFUL_SYMBOL, Result
from mathsight.recognition.workers import Job


class Row(NamedTuple):
    """An image's line of output, and either its result or why it has none."""

    name: str
    line: str
    result: Result | None = None
    error: str = ""


class Layout(NamedTuple):
    """How rows are written."""

    format: Format
    as_json: bool

    def row(self, job: Job) -> Row:
        """Do a job. Without JSON, one that fails has an empty line."""
        outcome = job.run()
        if isinstance(outcome, Result):
            try:
                if not self.as_json:
                    return Row(job.name, outcome.to(self.format), outcome)
                fields = {"source": job.name} | outcome.to_dict(self.format)
                return Row(job.name, json.dumps(fields), outcome)
            except LatexError as problem:
                error = f"{problem}, in {outcome.latex}"
        else:
            error = str(outcome)
        line = json.dumps({"source": job.name, "error": error}) if self.as_json else ""
        return Row(job.name, line, error=error)

    def is_failure(self, line: bytes) -> bool:
        """Whether a line that was written earlier stands for an error."""
        return b', "error": "' in line if self.as_json else not line.strip()

    def warn(self, row: Row) -> None:
        """Report an error on stderr, or a doubt that the line does not show."""
        if not row.result:
            complain(f"{row.name}: {row.error}")
        elif row.result.is_doubtful and not self.as_json:
            complain(f"{row.name}: {_doubt(row.result)}")


def _doubt(result: Result) -> str:
    weakest = sorted(result.tokens, key=lambda token: token.probability)
    symbols = dict.fromkeys(
        t.text for t in weakest if t.probability < DOUBTFUL_SYMBOL and t.text not in SPACE_TOKENS
    )
    check = f"check {'  '.join(list(symbols)[:4])}" if symbols else "check that nothing is missing"
    return f"unsure ({result.confidence:.0%}); {check}"
