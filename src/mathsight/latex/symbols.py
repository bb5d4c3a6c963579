"""Every symbol that mathsight can read, with the spacing class that TeX gives it."""

from string import ascii_letters, ascii_uppercase, digits

ORD, OP, BIN, REL, OPEN, CLOSE, PUNCT, INNER = range(8)


def commands(names: str) -> list[str]:
    """Turn a space-separated list of names into control words."""
    return ["\\" + name for name in names.split()]


LOWER_GREEK = commands(
    """alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi
    pi varpi rho varrho sigma varsigma tau upsilon phi varphi chi psi omega"""
)
UPPER_GREEK = commands("Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega")
ITALIC_GREEK = [rf"\var{name[1:]}" for name in UPPER_GREEK]

SUMS = commands(
    """sum prod coprod bigcup bigcap bigoplus bigotimes bigodot bigwedge bigvee bigsqcup
    biguplus"""
)
INTEGRALS = commands("int oint iint iiint")
LIMIT_FUNCTIONS = commands("lim max min sup inf det gcd Pr limsup liminf")
FUNCTIONS = LIMIT_FUNCTIONS + commands(
    """sin cos tan cot sec csc sinh cosh tanh coth arcsin arccos arctan exp log ln lg arg deg dim
    ker hom"""
)
LARGE_OPERATORS = frozenset(SUMS + INTEGRALS)
TAKES_LIMITS = frozenset(SUMS + LIMIT_FUNCTIONS)

ORDINARIES = [
    *"|/.@",
    *(r"\|", r"\#", r"\%", r"\&", r"\$", r"\_"),
    *commands(
        """infty partial nabla prime hbar ell imath jmath wp Re Im aleph beth gimel daleth forall
        exists nexists neg emptyset varnothing top bot angle measuredangle sphericalangle triangle
        triangledown square blacksquare lozenge blacklozenge blacktriangle blacktriangledown
        bigstar backslash flat natural sharp clubsuit diamondsuit heartsuit spadesuit surd vdots
        complement varkappa digamma eth mho hslash Bbbk checkmark backprime S P Finv Game
        circledS diagup diagdown"""
    ),
    *(rf"\text{{{text}}}" for text in ("-", r"\AA", r"\o", r"\O", r"\l", r"\L")),
]
BINARIES = [
    *"+-*",
    *commands(
        """pm mp times cdot div circ bullet star dagger ddagger oplus ominus otimes oslash odot
        cup cap sqcup sqcap uplus wedge vee setminus smallsetminus wr amalg diamond bigcirc
        bigtriangleup bigtriangledown triangleleft triangleright ltimes rtimes boxplus boxminus
        boxtimes boxdot circledast circledcirc circleddash dotplus intercal barwedge veebar
        curlywedge curlyvee Cap Cup centerdot divideontimes leftthreetimes rightthreetimes"""
    ),
]
RELATIONS = [
    *"=<>:",
    *commands(
        """leq geq neq equiv sim simeq approx cong propto ll gg in notin ni subset supset subseteq
        supseteq mid parallel perp prec succ preceq succeq asymp doteq models vdash dashv smile
        frown bowtie sqsubset sqsupset sqsubseteq sqsupseteq not leqslant geqslant leqq geqq
        lesssim gtrsim lessapprox gtrapprox lessgtr gtrless lll ggg lessdot gtrdot triangleq
        approxeq backsim backsimeq eqsim circeq doteqdot risingdotseq fallingdotseq subsetneq
        supsetneq subseteqq supseteqq subsetneqq supsetneqq Subset Supset nsubseteq nsupseteq nmid
        nparallel nsim ncong nless ngtr nleq ngeq lneq gneq nprec nsucc preccurlyeq succcurlyeq
        precsim succsim vDash Vdash nvdash nvDash vartriangle vartriangleleft vartriangleright
        trianglelefteq trianglerighteq blacktriangleleft blacktriangleright therefore because
        pitchfork between varpropto to leftarrow leftrightarrow Rightarrow Leftarrow
        Leftrightarrow longrightarrow longleftarrow longleftrightarrow Longrightarrow
        Longleftarrow Longleftrightarrow mapsto longmapsto hookrightarrow hookleftarrow uparrow
        downarrow updownarrow Uparrow Downarrow Updownarrow nearrow searrow swarrow nwarrow
        rightharpoonup rightharpoondown leftharpoonup leftharpoondown rightleftharpoons
        leftrightharpoons upharpoonright upharpoonleft downharpoonright downharpoonleft
        twoheadrightarrow twoheadleftarrow rightarrowtail leftarrowtail rightrightarrows
        leftleftarrows rightleftarrows leftrightarrows upuparrows downdownarrows rightsquigarrow
        leftrightsquigarrow nrightarrow nleftarrow nRightarrow nLeftarrow nleftrightarrow
        nLeftrightarrow curvearrowright curvearrowleft circlearrowright circlearrowleft
        looparrowright multimap dashrightarrow dashleftarrow Rrightarrow Lleftarrow"""
    ),
]
OPENERS = ["(", "[", r"\{", r"\langle", r"\lfloor", r"\lceil"]
CLOSERS = [")", "]", r"\}", r"\rangle", r"\rfloor", r"\rceil"]
BARS = ["|", r"\|", "/"]
DELIMITERS = [*OPENERS, *CLOSERS, *BARS, "."]
SIZES = commands("big Big bigg Bigg")
MIDDLES = [r"\middle" + bar for bar in BARS]

# Which plain symbols each alphabet has a glyph of its own for.
ALPHABETS: dict[str, list[str]] = {
    r"\mathrm": [*ascii_letters],
    r"\mathbf": [*ascii_letters, *digits, *UPPER_GREEK],
    r"\boldsymbol": [*ascii_letters, *LOWER_GREEK, *commands("nabla partial ell")],
    r"\mathit": [*ascii_letters, *digits],
    r"\mathsf": [*ascii_letters, *digits],
    r"\mathtt": [*ascii_letters, *digits],
    r"\mathfrak": [*ascii_letters],
    r"\mathcal": [*ascii_uppercase],
    r"\mathbb": [*ascii_uppercase],
    r"\mathscr": [*ascii_uppercase],
}
# Token of a styled symbol -> (alphabet, plain symbol).
STYLED: dict[str, tuple[str, str]] = {
    f"{font}{{{base}}}": (font, base) for font, bases in ALPHABETS.items() for base in bases
} | {
    rf"\boldsymbol{{\mathcal{{{base}}}}}": (r"\boldsymbol", rf"\mathcal{{{base}}}")
    for base in ascii_uppercase
}
UPRIGHT = {name: base for name, (font, base) in STYLED.items() if font == r"\mathrm"}

# Delimiter with a fixed size, such as \Bigl( -> (size, delimiter).
SIZED: dict[str, tuple[str, str]] = {
    size + side + delimiter: (size, delimiter)
    for size in SIZES
    for side, delimiters in (("l", OPENERS), ("r", CLOSERS), ("", BARS))
    for delimiter in delimiters
}

CLASSES: dict[str, int] = {
    name: kind
    for kind, names in (
        (ORD, [*ascii_letters, *digits, *LOWER_GREEK, *UPPER_GREEK, *ITALIC_GREEK]),
        (ORD, [*ORDINARIES, *STYLED, *MIDDLES]),
        (OP, SUMS + INTEGRALS + FUNCTIONS),
        (BIN, BINARIES),
        (REL, RELATIONS),
        (OPEN, [*OPENERS, r"\ulcorner", r"\llcorner"]),
        (CLOSE, [*CLOSERS, "!", "?", r"\urcorner", r"\lrcorner"]),
        (PUNCT, [",", ";"]),
        (INNER, commands("ldots cdots ddots")),
    )
    for name in names
}
CLASSES |= {name: CLASSES[delimiter] for name, (_, delimiter) in SIZED.items()}

# One glyph under two names that differ only in spacing: the spaced name -> the bare one.
SPACED_TWINS = {
    r"\mid": "|",
    r"\parallel": r"\|",
    r"\perp": r"\bot",
    r"\setminus": r"\backslash",
    r"\bigtriangleup": r"\triangle",
}

ACCENTS = commands(
    "hat bar tilde dot ddot dddot vec check breve acute grave mathring widehat widetilde"
)
COVERS = commands("overline underline overrightarrow overleftarrow overleftrightarrow sqrt boxed")
BRACES = commands("underbrace overbrace")
FRACTIONS = commands("frac dfrac tfrac binom dbinom tbinom atop")
STACKS = commands("overset underset")
ARROWS = commands("xrightarrow xleftarrow")
STYLES = commands("displaystyle textstyle scriptstyle scriptscriptstyle")
DISPLAY, TEXT, SCRIPT, SCRIPTSCRIPT = range(4)
FORCED_STYLES = {r"\dfrac": DISPLAY, r"\tfrac": TEXT, r"\dbinom": DISPLAY, r"\tbinom": TEXT}

# Grid kind -> (most columns, style of its cells).
GRIDS = {
    "array": (24, TEXT),
    "matrix": (10, TEXT),
    "cases": (2, TEXT),
    "aligned": (12, DISPLAY),
    "gathered": (1, DISPLAY),
    "smallmatrix": (10, SCRIPT),
    "substack": (1, SCRIPT),
}
FENCED_MATRICES = {
    "pmatrix": ("(", ")"),
    "bmatrix": ("[", "]"),
    "Bmatrix": (r"\{", r"\}"),
    "vmatrix": ("|", "|"),
    "Vmatrix": (r"\|", r"\|"),
}


def script_style(style: int) -> int:
    """The style of the scripts of something in `style`."""
    return SCRIPT if style < SCRIPT else SCRIPTSCRIPT


def argument_styles(name: str, count: int, style: int) -> list[int]:
    """The style of each of the `count` arguments of a command in `style`."""
    if name in FRACTIONS:
        return [min(FORCED_STYLES.get(name, style) + 1, SCRIPTSCRIPT)] * count
    if name in STACKS:
        return [script_style(style), style]
    if name in ARROWS:
        return [script_style(style)] * count
    if name in BRACES or name == r"\boxed":
        return [DISPLAY]
    return [SCRIPTSCRIPT, style][-count:]
