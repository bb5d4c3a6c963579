"""Other spellings of what the vocabulary holds, as macros."""

from mathsight.latex.macros import Macro, define
from mathsight.latex.symbols import commands

_RENAMED = r"""
le \leq  ge \geq  ne \neq  lt <  gt >  rightarrow \to  gets \leftarrow  land \wedge  lor \vee
lnot \neg  ast *  vert |  Vert \|  lbrack [  rbrack ]  lbrace \{  rbrace \}  owns \ni  slash /
Box \square  Diamond \lozenge  leadsto \rightsquigarrow  restriction \upharpoonright  sp ^  sb _
lhd \vartriangleleft  rhd \vartriangleright  unlhd \trianglelefteq  unrhd \trianglerighteq
thicksim \sim  thickapprox \approx  Doteq \doteqdot  dotsc \ldots  dotso \ldots  hdots \ldots
dotsb \cdots  dotsm \cdots  dotsi \cdots  intop \int  Join \bowtie  cr \\  crcr \\  newline \\
Hat \hat  Bar \bar  Tilde \tilde  Dot \dot  Ddot \ddot  Vec \vec  Check \check  cfrac \dfrac
bm \boldsymbol  pmb \boldsymbol  Bbb \mathbb  mathbbm \mathbb  mathds \mathbb  frak \mathfrak
bold \mathbf  thinspace \,  medspace \:  > \:  thickspace \;  negthinspace \!  space ~  bgroup {
egroup }  hphantom \phantom  textnormal \text  textrm \text  textup \text  textmd \text
emph \textit  textsl \textit  hbox \mbox  sl \it  em \it  bfseries \bf  itshape \it  rmfamily \rm
upshape \rm  normalfont \rm  sffamily \sf  ttfamily \tt  enskip \enspace  mspace \hspace
kern \hskip  mkern \hskip  mskip \hskip  arrowvert |  cdotp \mathpunct\cdot  ldotp \mathpunct.
lvert \mathopen|  rvert \mathclose|  lVert \mathopen\|  rVert \mathclose\|  dag {\dagger}
ddag {\ddagger}  iff \;\Longleftrightarrow\;  implies \;\Longrightarrow\;  coloneqq :=  eqqcolon =:
impliedby \;\Longleftarrow\;  colon \hskip2mu{:}\hskip6mu  bmod \;\mathrm{mod}\;  degree ^\circ
pmod \quad(\mathrm{mod}~#1)  mod \quad\mathrm{mod}~#1  operatornamewithlimits \operatorname*
llbracket [\![  rrbracket ]\!]  ket |#1\rangle  bra \langle#1|  braket \langle#1\rangle
abs \left|#1\right|  norm \left\|#1\right\|  slashed \not\!#1  nicefrac {#1}/{#2}  sfrac {#1}/{#2}
ensuremath {#1}  smash {#1}  lefteqn {#1}  mathclap {#1}  textcolor {#2}  fbox \boxed{\mbox{#1}}
stackrel \mathrel{\overset{#1}{#2}}  prescript {}^{#1}_{#2}#3
""".split()  # noqa: SIM905

_INVISIBLE = commands(
    """nonumber notag protect relax allowbreak nobreak displaybreak qedhere xspace hfill hfil
    centering strut mathstrut smallskip medskip bigskip null / - noindent unboldmath"""
)
_INVISIBLE_WITH_ARGUMENT = commands("label vphantom color noalign")

SYNONYMS = {
    **{"\\" + name: define(body) for name, body in zip(_RENAMED[::2], _RENAMED[1::2], strict=True)},
    **{name: define("") for name in _INVISIBLE},
    **{name: Macro([], 1) for name in _INVISIBLE_WITH_ARGUMENT},
    r"\substack": define(r"\begin{substack}#1\end{substack}"),
    r"\matrix": define(r"\begin{matrix}#1\end{matrix}"),
    r"\pmatrix": define(r"\begin{pmatrix}#1\end{pmatrix}"),
    r"\cases": define(r"\begin{cases}#1\end{cases}"),
}
