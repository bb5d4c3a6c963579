import pytest

from mathsight.errors import DataError
from mathsight.labels import read_labels


def test_a_spreadsheets_export_reads_like_a_plain_file(tmp_path):
    text = '\ufeff"a.png"\t"f(x), ""c"""\r\n\t\r\nb.png\t\\alpha\t\r\nc.png\t\r\n'
    (tmp_path / "labels.tsv").write_bytes(text.encode())
    assert read_labels(tmp_path) == {"a.png": 'f(x), "c"', "b.png": r"\alpha", "c.png": ""}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"a.png,x", "line 1: expected"),
        (b"name\tformula\na.png\tx", "line 1: expected"),
        (b"a.png\tx\tremark", "line 1: expected"),
        (b"a.png\tx\na.png\ty", "line 2: a.png is listed twice"),
        ("a.png\tx".encode("utf-16"), "not UTF-8"),
    ],
)
def test_an_ambiguous_file_is_refused_with_its_cause(tmp_path, content, cause):
    (tmp_path / "labels.tsv").write_bytes(content)
    with pytest.raises(DataError, match=cause):
        read_labels(tmp_path)
