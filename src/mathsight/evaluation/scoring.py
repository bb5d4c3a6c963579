"""Judging each answer, and summing up."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from rapidfuzz.distance import Levenshtein
from sacrebleu.metrics.bleu import BLEU

from mathsight.evaluation import spelling
from mathsight.evaluation.kinds import error_kind
from mathsight.evaluation.pictures import image_match, symbol_match
from mathsight.latex.tokens import BEGINS, LIMITS
from mathsight.typesetting.dvi import Page
from mathsight.typesetting.faces import FACES
from mathsight.typesetting.tex import Typeset, typeset

_BATCH = 500


@dataclass(frozen=True)
class Verdict:
    """One answer, judged."""

    name: str
    label: str
    answer: str
    label_tokens: list[str] | None
    answer_tokens: list[str] | None
    compiles: bool
    image_match: bool
    symbol_match: bool
    kind: str
    """The kind of error, or nothing if both matches hold."""
    picture: Page | None
    """The typeset answer, kept if it is wrong."""

    @property
    def exact_match(self) -> bool:
        """Whether the canonical tokens are the same, `\\limits` aside."""
        label, answer = (
            [token for token in tokens or [] if token not in LIMITS]
            for tokens in (self.label_tokens, self.answer_tokens)
        )
        return bool(label) and label == answer


def judge(labels: Mapping[str, str], answers: Mapping[str, str]) -> Iterator[Verdict]:
    """Judge the answer to every label that is not empty. A missing answer is wrong."""
    names = [name for name, label in labels.items() if label]
    for start in range(0, len(names), _BATCH):
        batch = names[start : start + _BATCH]
        pairs = [(labels[name], answers.get(name, "")) for name in batch]
        sources = [spelling.compilable(formula) for pair in pairs for formula in pair]
        pages = typeset(sources, FACES["cm12"].preamble)
        for name, pair, wanted, given in zip(batch, pairs, pages[::2], pages[1::2], strict=True):
            yield _verdict(name, *pair, wanted, given)


def _verdict(name: str, label: str, answer: str, wanted: Typeset, given: Typeset) -> Verdict:
    """A label that TeX complains of is compared as TeX recovered it."""
    label_tokens, answer_tokens = map(spelling.canonical_tokens, (label, answer))
    picture = given.page if given.page and not given.error else None
    image = symbol = False
    if not picture:
        kind = "does not compile" if answer else "no answer"
    elif not wanted.page:
        kind = "label does not compile"
    else:
        image, symbol = image_match(wanted.page, picture), symbol_match(wanted.page, picture)
        kind = error_kind(label_tokens, answer_tokens) if not symbol else "" if image else "spacing"
    compiles = picture is not None
    return Verdict(
        name,
        label,
        answer,
        label_tokens,
        answer_tokens,
        compiles,
        image,
        symbol,
        kind,
        picture if kind else None,
    )


def summarise(verdicts: list[Verdict], by_hand: bool = False) -> dict[str, Any]:
    """The scores in percent, and the number of errors of each kind."""
    own, canonical = (
        [(spell(v.label, v.label_tokens), spell(v.answer, v.answer_tokens)) for v in verdicts]
        for spell in (spelling.im2latex_spelling, spelling.canonical_spelling)
    )
    edits = sum(Levenshtein.distance(*pair) for pair in canonical)
    arrays = [
        v for v in verdicts if any(begin in v.label for begin in BEGINS) or "matrix}" in v.label
    ]
    return {
        "formulas": len(verdicts),
        "image_match": _percent([v.image_match for v in verdicts]),
        "symbol_match": _percent([v.symbol_match for v in verdicts]),
        "image_match_arrays": _percent([v.image_match for v in arrays]),
        "exact_match": _percent([v.exact_match for v in verdicts]),
        "exact_match_crohme": _percent(
            [
                spelling.plain_tokens(v.label)
                == spelling.crohme_spelling(v.answer, v.answer_tokens)
                for v in verdicts
                if by_hand
            ]
        ),
        "bleu": _bleu(own),
        "bleu_canonical": _bleu(canonical),
        "edit_score": round(
            100 - 100 * edits / max(sum(max(map(len, pair)) for pair in canonical), 1), 2
        ),
        "compiles": _percent([v.compiles for v in verdicts]),
        "errors": dict(Counter(v.kind for v in verdicts if v.kind).most_common()),
    }


def _percent(outcomes: list[bool]) -> float | None:
    return round(100 * sum(outcomes) / len(outcomes), 2) if outcomes else None


def _bleu(pairs: list[tuple[list[str], list[str]]]) -> float:
    labels, answers = ([" ".join(tokens) for tokens in side] for side in zip(*pairs, strict=True))
    score: float = BLEU(tokenize="none", force=True).corpus_score(answers, [labels]).score
    return round(score, 2)
