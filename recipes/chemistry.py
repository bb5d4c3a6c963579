"""Print made-up reactions, ions and quantities, one a line, for `mathsight prepare`.

They obey no law of chemistry: they show the model how such things are set.
"""

import random

ELEMENTS = """H H H C C C O O O O N N S P Cl Cl Na Na K Ca Mg Al Fe Cu Zn Ag Ba Br I F Li Mn Cr Pb
Si Ni Co Hg Sn Ti U He B Be Ne Ar Se Sr Pt Au Cd""".split()  # noqa: SIM905
ARROWS = [r"\to"] * 4 + [r"\longrightarrow", r"\rightleftharpoons"] * 3 + ["=", r"\leftrightarrow"]
CONDITIONS = [r"\Delta", r"h\nu", r"\text{heat}", r"\text{cat.}", "k_1"]
UNITS = r"""m/s m/s^2 kg mol/L J kJ/mol g\,cm^{-3} K Pa N\,m eV Hz mL nm km/h W\,m^{-2} cm^2 s^{-1}
""".split()  # noqa: SIM905
rng = random.Random(0)


def atoms(most: int) -> str:
    return "".join(
        rng.choice(ELEMENTS) + rng.choice(["", "", "", "_2", "_2", "_3", "_4", "_6", "_{12}"])
        for _ in range(rng.randint(1, most))
    )


def species(states: bool = False) -> str:
    if rng.random() < 0.07:
        return rf"{{}}^{{{rng.randint(2, 238)}}}_{{{rng.randint(1, 92)}}}\mathrm{{{atoms(1)[0]}}}"
    body = atoms(3) + rng.choice([""] * 6 + [f"({atoms(2)})_{rng.randint(2, 4)}"])
    body += rng.choice([""] * 12 + ["^+", "^-", "^{2+}", "^{2-}", "^{3+}"])
    state = rng.choice(["(aq)", "(s)", "(l)", "(g)", r"\uparrow", r"\downarrow"]) if states else ""
    return rf"\mathrm{{{body}{state}}}"


def reaction() -> str:
    states, gap = rng.random() < 0.25, rng.choice(["", r"\,"])
    left, right = (
        "+".join(
            rng.choice(["", "", f"{rng.randint(2, 9)}{gap}"]) + species(states)
            for _ in range(rng.randint(1, 3))
        )
        for _ in range(2)
    )
    labelled = rf"\xrightarrow{{{rng.choice([*CONDITIONS, species()])}}}"
    return f"{left} {rng.choice([*ARROWS, labelled, labelled])} {right}"


def equilibrium() -> str:
    return rf"K_{rng.choice('abcp')} = \frac{{[{species()}][{species()}]}}{{[{species()}]}}"


def quantity() -> str:
    power = rng.choice(["", rf"\times 10^{{{rng.randint(-34, 30)}}}"])
    number = round(rng.uniform(0, 10 ** rng.randint(1, 3)), rng.randint(1, 3))
    name = rng.choice(["m", "v", "E", "T", r"\Delta H", r"\rho", "c", r"\lambda", "F", "V"])
    gap = rng.choice([r"\,", "\\ "])
    return rf"{name} = {number}{power}{gap}\mathrm{{{rng.choice(UNITS)}}}"


for _ in range(5000):
    print(rng.choices([reaction, species, equilibrium, quantity], [5, 2, 1, 2])[0]())
