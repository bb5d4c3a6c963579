"""A small alphabet of strokes, and formulas written in it."""

import numpy as np
import pytest

# Each stroke's control points as digit pairs on a grid: x, then y downward. The baseline is y = 7.
ALPHABET = {
    "x": "03 13 25 37 47, 43 25 07",
    "y": "03 05 17 36 43, 43 37 29 09",
    "a": "43 23 04 06 17 36 43, 43 46 57",
    "1": "02 11 20, 20 23 27",
    "2": "01 20 41 33 15 07, 07 27 47",
    "3": "01 20 41 23, 23 45 37 17 06",
    "7": "00 20 40, 40 33 17",
    "+": "04 44, 22 26",
    "=": "03 43, 05 55",
    "-": "04 44",
}


def glyph(name, x=0, y=0, size=10, wide=1):
    strokes = []
    for stroke in ALPHABET[name].split(","):
        points = np.array([[int(digit) for digit in pair] for pair in stroke.split()], float)
        for _ in range(3):
            cut = np.stack([3 * points[:-1] + points[1:], points[:-1] + 3 * points[1:]], 1) / 4
            points = np.vstack([points[:1], cut.reshape(-1, 2), points[-1:]])
        strokes.append((points + 0.06 * np.sin(points[:, ::-1] + x)) * (wide * size, size) + (x, y))
    return strokes


@pytest.fixture(scope="session")
def symbols():
    """The labels and strokes of y = x^2 + \\frac{3}{a}."""
    return [
        ("y", glyph("y")),
        ("=", glyph("=", 75, 4)),
        ("x", glyph("x", 160, 2)),
        ("2", glyph("2", 213, -22, 6)),
        ("+", glyph("+", 270, 3)),
        ("-", glyph("-", 345, 3, wide=2.2)),
        ("3", glyph("3", 368, -45)),
        ("a", glyph("a", 362, 35)),
    ]


@pytest.fixture(scope="session")
def latex():
    return r"y = x^2 + \frac{3}{a}"


@pytest.fixture(scope="session")
def strokes(symbols):
    return [stroke for _, parts in symbols for stroke in parts]


@pytest.fixture(scope="session")
def inkml(symbols, latex):
    """The formula, annotated as CROHME's are."""
    traces = groups = ""
    for number, (label, parts) in enumerate(symbols):
        groups += f'<traceGroup><annotation type="truth">{label}</annotation>'
        for part, stroke in enumerate(parts):
            points = ", ".join(f"{x:.2f} {y:.2f}" for x, y in stroke)
            traces += f'<trace id="{number}.{part}">{points}</trace>\n'
            groups += f'<traceView traceDataRef="{number}.{part}"/>'
        groups += f'<annotationXML href="s{number}"/></traceGroup>\n'
    leaf = [f'<mi xml:id="s{n}">{label}</mi>' for n, (label, _) in enumerate(symbols)]
    math = f"{leaf[0]}{leaf[1]}<msup>{leaf[2]}{leaf[3]}</msup>{leaf[4]}"
    math += f'<mfrac xml:id="s5">{leaf[6]}{leaf[7]}</mfrac>'
    return (
        '<ink xmlns="http://www.w3.org/2003/InkML">\n'
        f'<annotation type="truth">${latex}$</annotation>'
        f"\n<annotationXML><math>{math}</math></annotationXML>\n{traces}"
        f"<traceGroup>{groups}</traceGroup></ink>\n"
    )
