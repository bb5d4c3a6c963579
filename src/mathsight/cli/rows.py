"""What the commands write for each image."""

from typing import NamedTuple

from mathsight.cli.terminal import complain
from mathsight.formats import Format
from mathsight.recognition.result import Result
from mathsight.recognition.workers import Job, Row


class Layout(NamedTuple):
    """How rows are written."""

    format: Format
    as_json: bool

    def row(self, job: Job) -> Row:
        """Do a job in this layout."""
        return job.run(self.format, self.as_json)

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
    symbols = dict.fromkeys(result.tokens[number].text for number in result.doubtful_tokens)
    check = (
        f"check {'  '.join(list(symbols)[:4])}"
        if symbols
        else "check the layout, and that nothing is missing"
    )
    return f"unsure ({result.confidence:.0%}); {result.hint or check}"
