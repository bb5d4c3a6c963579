"""The type faces that formulas can be set in."""

from dataclasses import dataclass

_AMS = r"\usepackage{amsmath,amssymb,mathrsfs}"

# LaTeX without amsmath, as in IM2LATEX: large symbols and \big stay at their 10 pt size, and
# matrices have plain TeX's spacing.
_KERNEL = r"""
\DeclareFontShape{OMX}{cmex}{m}{n}{<->sfixed*cmex10}{}
\makeatletter
\def\fixedbig#1#2{{\hbox{$\left#2\vbox to#1pt{}\right.\n@space$}}}
\def\big{\fixedbig{8.5}}\def\Big{\fixedbig{11.5}}
\def\bigg{\fixedbig{14.5}}\def\Bigg{\fixedbig{17.5}}
\def\env@matrix{\arraycolsep.5em\hskip-.33em\let\@ifnextchar\new@ifnextchar\array{*{10}c}}
\def\endmatrix{\endarray\hskip-.33em}
\def\env@cases{\let\@ifnextchar\new@ifnextchar\left\lbrace\,\array{@{}l@{\quad}l@{}}}
\makeatother
"""

# One design size scaled down for scripts, as browsers set Computer Modern.
_SCALED = "".join(
    rf"\DeclareFontFamily{{{code}}}{{{family}}}{{{skew}}}"
    rf"\DeclareFontShape{{{code}}}{{{family}}}{{{series}}}{{{shape}}}{{<->{font}}}{{}}"
    for code, family, series, shape, font, skew in (
        ("OT1", "cmr", "m", "n", "cmr10", ""),
        ("OT1", "cmr", "bx", "n", "cmbx10", ""),
        ("OML", "cmm", "m", "it", "cmmi10", r"\skewchar\font127 "),
        ("OMS", "cmsy", "m", "n", "cmsy10", r"\skewchar\font48 "),
    )
)


@dataclass(frozen=True)
class Face:
    """A document class size, and the packages that choose the fonts."""

    points: int
    packages: str

    @property
    def preamble(self) -> str:
        """The start of a document in this face."""
        return rf"\documentclass[{self.points}pt]{{article}}{self.packages}\usepackage{{bm}}"


FACES = {
    "im2latex": Face(12, _AMS + _KERNEL),
    "cm12": Face(12, _AMS),
    "cm11": Face(11, _AMS),
    "cm10": Face(10, _AMS),
    "cm-scaled": Face(10, _AMS + _SCALED + r"\DeclareMathSizes{10}{10}{7.07}{5.01}"),
    "times": Face(10, _AMS + r"\usepackage{mathptmx}"),
    "newtx": Face(10, _AMS + r"\renewcommand\rmdefault{ptm}\usepackage{newtxmath}"),
    "txfonts": Face(10, _AMS + r"\usepackage{txfonts}"),
    "palatino": Face(10, _AMS + r"\usepackage{mathpazo}"),
    "pxfonts": Face(10, _AMS + r"\usepackage{pxfonts}"),
    "stix": Face(10, r"\usepackage{amsmath,stix2}"),
    "libertine": Face(10, _AMS + r"\usepackage{libertine}\usepackage[libertine]{newtxmath}"),
    "fourier": Face(10, _AMS + r"\usepackage{fourier}"),
    "euler": Face(10, _AMS + r"\renewcommand\rmdefault{ppl}\usepackage[euler-digits]{eulervm}"),
    "sans": Face(11, _AMS + r"\renewcommand\familydefault\sfdefault\usepackage{sfmath}"),
    "helvetica": Face(10, _AMS + r"\renewcommand\sfdefault{phv}\usepackage{sfmath}"),
    "arev": Face(10, _AMS + r"\usepackage{arevmath}"),
}
