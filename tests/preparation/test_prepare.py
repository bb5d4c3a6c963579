import json

import pytest

from mathsight.errors import DataError
from mathsight.latex.tokens import spell
from mathsight.preparation.cleaning import PAPER_LIMITS
from mathsight.preparation.prepare import Settings, prepare
from mathsight.preparation.store import PreparedSet

PAPER = r"""
\documentclass{article}
\newcommand{\R}{\mathbb{R}}
\newcommand{\pair}[2][0]{(#1,#2)}
\def\spin{\spin\spin}
\def\be{\begin{equation}} \def\ee{\end{equation}}
\DeclareMathOperator{\rank}{rank}
\begin{document}
It costs \$5. Let $x \in \R$ and \(\pair{y}\). % $commented$
\be \rank A \le n \label{one} \ee
\[ \spin \] $$ \input{/etc/hostname} $$ $x\in{\R}$ $E = mc^2 .$
\begin{align} a &= b \\ c &= d \end{align}
\end{document}
"""


def formulas(folder):
    data = PreparedSet.load(folder)
    tokens = (data.vocabulary[number] for number in data.tokens)
    return {spell([next(tokens) for _ in range(count)]) for count in data.token_counts}


def test_a_paper_becomes_a_training_set(tmp_path, cli):
    (tmp_path / "paper.tex").write_text(PAPER)
    (tmp_path / "held.tsv").write_text("a.png\tE = m c ^ { 2 }\n")
    done = cli("prepare", "paper.tex", "--output", "set", "--exclude", "held.tsv", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert formulas(tmp_path / "set") == {
        r"x \in \mathbb{R}",
        "( 0 , y )",
        r"\mathrm{r} \mathrm{a} \mathrm{n} \mathrm{k} \, A \leq n",
        r"\begin{aligned} a & = b \\ c & = d \end{aligned}",
        "a = b",
        "c = d",
    }
    for reason in ("looping macro", "unknown symbol", "duplicate", "held out"):
        assert f"1 dropped: {reason}" in done.stdout


def test_the_papers_limits(tmp_path):
    lines = ["x", "a + " * 10 + "b", "a+" * 100 + "b"]
    (tmp_path / "list.jsonl").write_text("".join(json.dumps({"tex": t}) + "\n" for t in lines))
    report = prepare([tmp_path / "list.jsonl"], tmp_path / "set", Settings(limits=PAPER_LIMITS))
    assert report == {"kept": 1, "made": 0, "dropped": {"too short": 1, "too long": 1}}


def test_variants_are_new_and_seeded(tmp_path):
    source = tmp_path / "list.txt"
    source.write_text("f(x) = a x^2 + b x + c\n" + r"\begin{array}{cc} a & b \\ c & d \end{array}")
    for name in "ab":
        prepare([source], tmp_path / name, Settings(variants=10, grids=3))
    assert formulas(tmp_path / "a") == formulas(tmp_path / "b")
    assert len(formulas(tmp_path / "a")) > 16
    assert any(formula.startswith(r"\begin{aligned}") for formula in formulas(tmp_path / "a"))


def test_an_existing_folder_is_not_overwritten(tmp_path):
    (tmp_path / "list.txt").write_text("x")
    with pytest.raises(DataError, match="already exists"):
        prepare([tmp_path / "list.txt"], tmp_path, Settings())


def test_a_newer_format_is_refused(tmp_path):
    (tmp_path / "set.json").write_text('{"format": 99}')
    with pytest.raises(DataError, match="newer"):
        PreparedSet.load(tmp_path)
