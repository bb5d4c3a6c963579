from mathsight.latex.grammar import State
from mathsight.recognition.paths import Path, Step, rejoined


def path(score, tokens, start=None):
    step, state = (start.last, start.state) if start else (Step(), State())
    for token in tokens:
        step, state = Step(token, earlier=step), state.after(token)
    return Path(score, 0, step, state, (), start.riders if start else ())


def test_paths_that_rejoin_share_one_ending():
    (carrier,) = rejoined([path(-1, "a+bc"), path(-3, "d+bc"), path(-4, "e+bc")], 2)
    answers = path(-2, "=1", carrier).answers()
    assert [(score, "".join(step.token for step in steps)) for score, steps in answers] == [
        (-2, "a+bc=1"),
        (-4, "d+bc=1"),
        (-5, "e+bc=1"),
    ]


def test_paths_with_other_constructs_open_stay_apart():
    assert len(rejoined([path(-1, "(abc"), path(-2, [r"\left(", *"abc"])], 2)) == 2
