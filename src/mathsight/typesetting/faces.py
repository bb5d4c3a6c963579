"""The type faces that formulas can be set in."""

import random
from dataclasses import dataclass

_AMS = r"\usepackage{amsmath,amssymb,mathrsfs}"
_TEXT_LETTERS = r"\usepackage[italic]{mathastext}"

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
    plain: bool = False
    """Whether it stands for documents without amsmath's alignments, in LaTeX's own layout."""

    @property
    def preamble(self) -> str:
        """The start of a document in this face."""
        return rf"\documentclass[{self.points}pt]{{article}}{self.packages}\usepackage{{bm}}"

    def loosened(self, rng: random.Random) -> str:
        """The preamble with other shifts, gaps and script sizes, as other typesetters have."""
        shifts = "".join(
            rf"\fontdimen{number}\textfont{family}={factor:.2f}\fontdimen{number}\textfont{family}"
            for family, numbers, factor in (
                (2, (8, 9), rng.uniform(0.85, 1.15)),
                (2, (11, 12), rng.uniform(0.85, 1.15)),
                (2, (13, 14, 15), rng.uniform(0.8, 1.2)),
                (2, (16, 17), rng.uniform(0.9, 1.5)),
                (3, (8,), rng.uniform(0.9, 1.5)),
            )
            for number in numbers
        )
        gaps, script = rng.uniform(0.7, 1.15), rng.choice([6.6, 7.2, 7.8])
        return self.preamble + (
            rf"\DeclareMathSizes{{10}}{{10}}{{{script:.1f}}}{{{script * 0.75:.1f}}}"
            rf"\AtBeginDocument{{\setbox0\hbox{{${shifts}$}}"
            rf"\medmuskip={4 * gaps:.1f}mu \thickmuskip={5 * gaps:.1f}mu"
            rf"\arraycolsep={rng.uniform(3.5, 6):.1f}pt \jot={rng.uniform(0, 6):.1f}pt"
            rf"\scriptspace={rng.uniform(0, 1):.1f}pt \delimiterfactor={rng.randint(850, 1050)}"
            rf"\def\arraystretch{{{rng.uniform(1, 1.3):.2f}}}}}"
        )


FACES = {
    "im2latex": Face(12, _AMS + _KERNEL, plain=True),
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
    "euler-palatino": Face(10, _AMS + r"\renewcommand\rmdefault{ppl}\usepackage{eulervm}"),
    "sans": Face(11, _AMS + r"\renewcommand\familydefault\sfdefault\usepackage{sfmath}"),
    "helvetica": Face(10, _AMS + r"\renewcommand\sfdefault{phv}\usepackage{sfmath}"),
    "arev": Face(10, _AMS + r"\usepackage{arevmath}"),
    "lmodern": Face(10, _AMS + r"\usepackage{lmodern}"),
    "mlmodern": Face(10, _AMS + r"\usepackage{mlmodern}"),
    "cmbright": Face(10, _AMS + r"\usepackage{cmbright}"),
    "newpx": Face(10, _AMS + r"\renewcommand\rmdefault{ppl}\usepackage{newpxmath}"),
    "stix1": Face(10, r"\usepackage{amsmath,stix}"),
    "libertinus": Face(10, _AMS + r"\usepackage{libertinus-type1,libertinust1math}"),
    "schoolbook": Face(10, _AMS + r"\usepackage{fouriernc}"),
    "garamond": Face(
        10, _AMS + r"\usepackage[lining]{ebgaramond}\usepackage[ebgaramond]{newtxmath}"
    ),
    "noto": Face(10, _AMS + r"\usepackage{notomath}"),
    "noto-sans": Face(10, _AMS + r"\usepackage[sfdefault]{notomath}"),
    "fira": Face(10, _AMS + r"\usepackage[sfdefault,lining]{FiraSans}\usepackage{newtxsf}"),
    "iwona": Face(10, _AMS + r"\usepackage[math]{iwona}"),
    "antykwa": Face(10, _AMS + r"\usepackage[math]{anttor}"),
    "dejavu": Face(10, _AMS + r"\usepackage{DejaVuSerif}" + _TEXT_LETTERS),
    "pt-serif": Face(10, _AMS + r"\usepackage{txfonts,PTSerif}" + _TEXT_LETTERS),
    "bookman": Face(10, _AMS + r"\usepackage{pxfonts,bookman}" + _TEXT_LETTERS),
    "carlito": Face(10, _AMS + r"\usepackage[sfdefault,lining]{carlito}" + _TEXT_LETTERS),
    "artemisia": Face(10, _AMS + r"\usepackage{gfsartemisia}"),
    "baskerville": Face(
        10, _AMS + r"\usepackage[lf]{Baskervaldx}\usepackage[baskervaldx]{newtxmath}"
    ),
    "erewhon": Face(10, _AMS + r"\usepackage{erewhon}\usepackage[erewhon]{newtxmath}"),
    "cochineal": Face(10, _AMS + r"\usepackage{cochineal}\usepackage[cochineal]{newtxmath}"),
    "mnsymbol": Face(10, r"\usepackage{amsmath,amsfonts,mathrsfs,MnSymbol}"),
    "fdsymbol": Face(10, r"\usepackage{amsmath,amsfonts,mathrsfs,fdsymbol}"),
    "kurier": Face(10, _AMS + r"\usepackage[math]{kurier}"),
    "roboto": Face(10, _AMS + r"\usepackage[sfdefault]{roboto}" + _TEXT_LETTERS),
    "lato": Face(10, _AMS + r"\usepackage{newtxsf}\usepackage[default]{lato}" + _TEXT_LETTERS),
    "caladea": Face(10, _AMS + r"\usepackage{txfonts,caladea}" + _TEXT_LETTERS),
}
