import json

import pytest

from mathsight.evaluation.scoring import judge, summarise


@pytest.mark.parametrize(
    ("label", "answer", "image", "symbol", "kind"),
    [
        (r"{ \frac { a } { b } } \le x ^ { 2 }", r"\frac{a}{b} \leq x^2", True, True, ""),
        (r"a \hspace { 1 e m } b", r"a \quad b", True, True, ""),
        (r"a \quad b", "ab", False, True, "spacing"),
        ("a + b", "a + b + c", True, False, "symbol added"),
        ("a + b + c", "a + b", False, False, "symbol missing"),
        ("x + W", "x + i", False, False, "wrong symbol"),
        ("x_2", "x^2", False, False, "script or grouping"),
        (r"\bar{W}", "W", True, False, "accent"),
        ("x", r"x \nosuch", False, False, "does not compile"),
        ("x", "", False, False, "no answer"),
    ],
)
def test_verdicts(label, answer, image, symbol, kind):
    (verdict,) = judge({"f": label}, {"f": answer})
    assert (verdict.image_match, verdict.symbol_match, verdict.kind) == (image, symbol, kind)


def test_answers_are_respelled_for_bleu():
    label = r"\operatorname { s i n } x ^ { \prime } \rightarrow { \cal L } _ { \mathrm { e f f } }"
    summary = summarise(
        list(judge({"f": label, "empty": ""}, {"f": r"\sin x' \to \mathcal{L}_{\mathrm{eff}}"}))
    )
    assert (summary["formulas"], summary["bleu"], summary["bleu_canonical"]) == (1, 100, 100)


def test_a_model_is_scored_on_a_folder(cli, examples):
    scores = json.loads(cli("evaluate", examples, "--json").stdout)
    assert (scores["image_match"], scores["symbol_match"], scores["compiles"]) == (100, 100, 100)


def test_the_report_shows_errors_as_text(cli, picture, tmp_path):
    picture("a + b").save(tmp_path / "one.png")
    (tmp_path / "labels.tsv").write_bytes(b"\xef\xbb\xbfone.png\ta + b\r\ntwo.png\tc\r\n\r\n")
    (tmp_path / "answers.tsv").write_text("one.png\t<script>\ntwo.png\tc\n")
    done = cli("evaluate", ".", "--predictions", "answers.tsv", "--report", "r.html", cwd=tmp_path)
    assert done.stdout.splitlines()[2].split() == ["Symbol", "match", "50.0"]
    page = (tmp_path / "r.html").read_text()
    assert "<script>" not in page
    assert "&lt;script&gt;" in page
    assert page.count("data:image/png") == 2
