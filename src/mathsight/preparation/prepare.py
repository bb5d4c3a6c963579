"""The steps of `mathsight prepare`: clean, thin out, vary, typeset and store."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mathsight.errors import DataError, LatexError
from mathsight.imaging import inkml
from mathsight.latex.parser import parse
from mathsight.latex.symbols import DISPLAY, TEXT
from mathsight.latex.tokens import VOCABULARY, spell
from mathsight.preparation import composition, hand_prepare
from mathsight.preparation.cleaning import Limits, checked_tokens, clean, likeness
from mathsight.preparation.extraction import read_document, source_files
from mathsight.preparation.store import EM, Array, PreparedSet
from mathsight.preparation.variation import mutate
from mathsight.typesetting.faces import FACES
from mathsight.typesetting.fonts import POINT, Shape, bitmap
from mathsight.typesetting.positions import locate
from mathsight.typesetting.tex import require_tex

BATCH = 2000
_ALIGNMENTS = re.compile(r"\\begin\{(aligned|gathered)")
_TOKEN_IDS = {token: number for number, token in enumerate(VOCABULARY)}

type Track = Callable[[Iterable[Any], str, int], Iterable[Any]]
"""Wraps an iterable to show progress, given a description and a total."""


@dataclass(frozen=True)
class Settings:
    """What to keep, what to add and how to set it."""

    exclude: list[Path] = field(default_factory=list)
    faces: dict[str, float] = field(default_factory=lambda: {"cm12": 1.0})
    limits: Limits = field(default_factory=Limits)
    variants: float = 0.0
    seed: int = 0
    jobs: int = 1
    inline: bool = False
    grids: float = 0.0
    copies: int = 1
    hands: list[Path] = field(default_factory=list)


class _Batch(NamedTuple):
    """Typeset formulas, whose `marks` are rows of (index into `shapes`, x, y, owner)."""

    tokens: list[Array]
    marks: list[Array]
    shapes: list[Shape]
    points: int


def prepare(
    sources: list[Path], output: Path, settings: Settings, track: Track = lambda items, *_: items
) -> dict[str, Any]:
    """Write a prepared set, and return how many formulas were kept, and dropped for each reason."""
    require_tex()
    if output.exists() and (not output.is_dir() or any(output.iterdir())):
        raise DataError(f"{output}: already exists; name a new or empty folder")
    rng = random.Random(settings.seed)
    dropped: Counter[str] = Counter()
    files = list(source_files(sources))
    inked = [path for path in files if inkml.has_suffix(path)]
    files = [path for path in files if not inkml.has_suffix(path)]
    hands = list(source_files(settings.hands)) or inked
    if hands and (settings.variants or settings.grids or settings.copies > 1):
        raise DataError(
            "handwriting is varied as it is drawn, and takes no variants, grids or copies"
        )
    read = partial(_clean_file, by_hand=bool(hands))
    held_out = {
        likeness(formula)
        for path in source_files(settings.exclude)
        for formula in read(path, Limits(), DISPLAY)[0]
    }
    seen: set[str] = set()

    def admit(formulas: Iterable[str]) -> Iterator[str]:
        for formula in formulas:
            if formula in seen:
                dropped["duplicate"] += 1
            elif held_out and likeness(formula) in held_out:
                dropped["held out"] += 1
            else:
                seen.add(formula)
                yield formula

    with ProcessPoolExecutor(settings.jobs) as pool:
        real: list[str] = []
        style = TEXT if settings.inline else DISPLAY
        cleaned = pool.map(partial(read, limits=settings.limits, style=style), files)
        for formulas, reasons in track(cleaned, "Reading", len(files)):
            real += admit(formulas)
            dropped += reasons
        if hands:
            hand = hand_prepare.gather(inked, hands, real, held_out, pool, dropped)
            report = _report(len(hand.written) + len(hand.unwritten), 0, dropped)
            hand.save(output, report)
            return report
        rng.shuffle(real)

        batches = _batches(real, BATCH)
        vary = partial(_vary, settings=settings)
        varied = pool.map(vary, batches, [rng.random() for _ in batches])
        made = [f for batch in track(varied, "Varying", len(batches)) for f in admit(batch)]
        formulas = (real + made) * settings.copies
        rng.shuffle(formulas)

        jobs = _share_out(formulas, settings.faces, rng)
        typeset = list(track(pool.map(_typeset, jobs), "Typesetting", len(jobs)))
    kept = sum(len(batch.tokens) for batch in typeset)
    dropped["not typeset"] += len(formulas) - kept
    report = _report(kept, len(made), dropped)
    _assemble(typeset).save(output, report)
    return report


def _report(kept: int, made: int, dropped: Counter[str]) -> dict[str, Any]:
    reasons = dict((+dropped).most_common())
    if not kept:
        raise DataError(f"no usable formula was found (dropped: {reasons})")
    return {"kept": kept, "made": made, "dropped": reasons}


def _clean_file(
    path: Path, limits: Limits, style: int, by_hand: bool
) -> tuple[list[str], Counter[str]]:
    kept, dropped = clean(read_document(path), limits, style)
    return hand_prepare.plain_parts(kept) if by_hand else kept, dropped


def _batches(formulas: list[str], size: int) -> list[list[str]]:
    return [formulas[start : start + size] for start in range(0, len(formulas), size)]


def _vary(formulas: list[str], seed: float, settings: Settings) -> list[str]:
    """Make as many grids and variants from real formulas as the settings ask."""
    rng = random.Random(seed)
    real = [formula.split("\t") for formula in formulas]
    parts = composition.Parts(real)
    drafts = [composition.compose(parts, rng) for _ in range(round(settings.grids * len(real)))]
    for tokens in islice(cycle(real), round(settings.variants * len(real))):
        bare = composition.is_bare_array(tokens)
        draft = composition.surround(tokens, parts, rng) if bare else tokens
        drafts.append(mutate(draft, rng) if not bare or rng.random() < 0.3 else draft)
    made = []
    for draft in drafts:
        with suppress(LatexError):
            made.append("\t".join(checked_tokens(parse(spell(draft)), settings.limits)))
    return made


def _share_out(
    formulas: list[str], faces: dict[str, float], rng: random.Random
) -> list[tuple[list[str], str, float]]:
    """Batches of formulas, each with its face and seed."""
    modern = {name: share for name, share in faces.items() if not FACES[name].plain} or faces
    dealt = defaultdict(list)
    for formula in formulas:
        shares = modern if _ALIGNMENTS.search(formula) else faces
        dealt[rng.choices(list(shares), list(shares.values()))[0]].append(formula)
    return [
        (batch, face, rng.random())
        for face, share in dealt.items()
        for batch in _batches(share, BATCH)
    ]


def _typeset(job: tuple[list[str], str, float]) -> _Batch:
    lines, name, seed = job
    face = FACES[name]
    formulas = [line.split("\t") for line in lines]
    scale = EM / face.points / POINT
    ids: dict[Shape, int] = {}
    tokens, marks = [], []
    for formula, found in zip(formulas, locate(formulas, face, random.Random(seed)), strict=True):
        if found is None:
            continue
        rows = np.array(
            [
                (
                    ids.setdefault(_rounded(mark.shape), len(ids)),
                    round(mark.x * scale),
                    round(mark.y * scale),
                    owner,
                )
                for mark, owner in zip(found.page, found.owners, strict=True)
            ],
            np.int32,
        )
        tokens.append(np.array([_TOKEN_IDS[token] for token in formula], np.uint16))
        marks.append(rows)
    return _Batch(tokens, marks, list(ids), face.points)


def _rounded(shape: Shape) -> Shape:
    """Round a rule's long side to an eighth of a point, so that rules can share bitmaps."""
    font, width, height = shape
    if font:
        return shape
    width, height = (side if side < 2 * POINT else side >> 13 << 13 for side in (width, height))
    return font, width, height


def _assemble(batches: list[_Batch]) -> PreparedSet:
    """Join batches, drawing each shape once."""
    ids: dict[tuple[Shape, int], int] = {}
    joined = []
    for batch in batches:
        if batch.marks:
            marks = np.concatenate(batch.marks)
            renumbered = [ids.setdefault((shape, batch.points), len(ids)) for shape in batch.shapes]
            marks[:, 0] = np.array(renumbered)[marks[:, 0]]
            joined.append(marks)
    shapes, xs, ys, owners = np.concatenate(joined).T
    bitmaps = [bitmap(shape, EM / points) for shape, points in ids]
    corners = np.array([(drawn.left, drawn.top) for drawn in bitmaps])[shapes]
    tokens = [formula for batch in batches for formula in batch.tokens]
    return PreparedSet(
        vocabulary=VOCABULARY,
        token_counts=np.array([len(formula) for formula in tokens], np.int32),
        tokens=np.concatenate(tokens),
        mark_counts=np.array([len(marks) for batch in batches for marks in batch.marks], np.int32),
        shapes=shapes.astype(np.uint16 if len(ids) < 1 << 16 else np.uint32),
        xs=(xs + corners[:, 0]).astype(np.int16),
        ys=(ys + corners[:, 1]).astype(np.int16),
        owners=owners.astype(np.int16),
        shape_sizes=np.array([drawn.ink.shape for drawn in bitmaps], np.int32),
        atlas=np.concatenate([drawn.ink.ravel() for drawn in bitmaps]),
    )
