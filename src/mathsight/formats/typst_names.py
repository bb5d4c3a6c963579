"""What Typst calls each symbol. A name that its versions disagree on is left to Unicode."""

from mathsight.formats.characters import character
from mathsight.latex import symbols as sym

_PAIRS = r"""
epsilon epsilon.alt  varepsilon epsilon  phi phi.alt  varphi phi  vartheta theta.alt  varpi pi.alt
varrho rho.alt  varsigma sigma.alt  varkappa kappa.alt  infty infinity  prod product  int integral
iint integral.double  iiint integral.triple  oint integral.cont  leq <=  geq >=  neq !=  to ->
leftarrow <-  Rightarrow =>  Leftrightarrow <=>  pm plus.minus  mp minus.plus  cdot dot
cup union  cap inter  notin in.not  subseteq subset.eq  supseteq supset.eq  sim tilde.op
propto prop  ldots dots.h  cdots dots.c  vdots dots.v  ddots dots.down  ll <<  gg >>
""".split()  # noqa: SIM905
_SAME = """sum partial nabla times div approx equiv in subset supset forall exists emptyset ell
prime mapsto dagger perp parallel"""
_NAMES = {name: name[1:] for name in sym.LOWER_GREEK + sym.UPPER_GREEK + sym.FUNCTIONS}
_NAMES |= {name: name[1:] for name in sym.commands(_SAME)}
_NAMES |= {"\\" + latex: typst for latex, typst in zip(_PAIRS[::2], _PAIRS[1::2], strict=True)}
_NAMES |= {name: f"italic({name[4:]})" for name in sym.ITALIC_GREEK}
_NAMES |= {"-": "-", "*": "*", r"\text{-}": '"-"', r"\Re": "Re", r"\Im": "Im"}
_BRACKETS = [name for name, kind in sym.CLASSES.items() if kind in (sym.OPEN, sym.CLOSE)]
_SYNTAX = {*'/\\#$&_@"\N{SQUARE ROOT}', *map(character, _BRACKETS)} - {"!", "?"}

ALPHABETS = {
    r"\mathrm": "upright({})",
    r"\mathbf": "bold(upright({}))",
    r"\boldsymbol": "bold({})",
    r"\mathit": "italic({})",
    r"\mathsf": "sans(upright({}))",
    r"\mathtt": "mono({})",
    r"\mathfrak": "frak({})",
    r"\mathcal": "cal({})",
    r"\mathbb": "bb({})",
    r"\mathscr": "scr({})",
}
SPACES = {36: "wide", 18: "quad", 6: "space", 3: "thin", -3: "#h(-1em/6)"}
SIZES = dict(zip(sym.SIZES, (1.2, 1.8, 2.4, 3), strict=True))
COMMANDS = {
    **{name: name[1:] + "({})" for name in sym.commands("hat tilde dot breve acute grave sqrt")},
    **{name: name[1:] + "({})" for name in sym.commands("overline underline")},
    **{name: f"limits({name[1:]}({{}}))" for name in sym.BRACES},
    **dict(
        zip(sym.STYLES, ("display({})", "inline({})", "script({})", "sscript({})"), strict=True)
    ),
    r"\bar": "macron({})",
    r"\ddot": "dot.double({})",
    r"\dddot": "dot.triple({})",
    r"\check": "caron({})",
    r"\mathring": "circle({})",
    r"\widehat": "hat({})",
    r"\widetilde": "tilde({})",
    r"\vec": "arrow({})",
    r"\overrightarrow": "arrow({})",
    r"\overleftarrow": "arrow.l({})",
    r"\overleftrightarrow": "arrow.l.r({})",
    r"\boxed": "#box(stroke: 0.04em, inset: (x: 0.3em), outset: (y: 0.3em), $display({})$)",
    r"\frac": "frac({}, {})",
    r"\dfrac": "display(frac({}, {}))",
    r"\tfrac": "inline(frac({}, {}))",
    r"\binom": "binom({}, {})",
    r"\dbinom": "display(binom({}, {}))",
    r"\tbinom": "inline(binom({}, {}))",
    r"\atop": "vec(delim: #none, {}, {})",
    r"\overset": "attach(limits({1}), t: {0})",
    r"\underset": "attach(limits({1}), b: {0})",
    r"\xrightarrow": "stretch(->)^({})",
    r"\xleftarrow": "stretch(<-)^({})",
}
WITH_OPTION = {
    r"\sqrt": "root({}, {})",
    r"\xrightarrow": "stretch(->)_({})^({})",
    r"\xleftarrow": "stretch(<-)_({})^({})",
}


def name_of(symbol: str) -> str:
    """A symbol as Typst source that is safe anywhere in a formula but between arguments."""
    if symbol in sym.STYLED:
        alphabet, letter = sym.STYLED[symbol]
        return ALPHABETS[alphabet].format(name_of(letter))
    if symbol in sym.SIZED:
        size, delimiter = sym.SIZED[symbol]
        return f"lr({name_of(delimiter)}, size: #{SIZES[size]}em)"
    if symbol in sym.MIDDLES:
        return "mid({})".format(name_of(symbol.removeprefix(r"\middle")))
    text = _NAMES.get(symbol) or character(symbol)
    return "\\" + text if text in _SYNTAX else text
