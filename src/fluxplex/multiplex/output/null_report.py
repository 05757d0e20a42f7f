"""The null test in words, and as a record."""

from typing import Any

from fluxplex.multiplex.chance.null_model import NullTest
from fluxplex.report.page import Section, Table
from fluxplex.report.wording import counted

NULL_CAPTION = (
    "The multiplex's λ2 (line) among those of random multiplexes like it (bars). A line inside "
    "the bars is what chance gives; one to their left means that the wiring itself slows diffusion."
)

_DRAWS = {"degrees": "degree-preserving rewiring", "labels": "shuffle"}
_KEPT = {"degrees": "its degrees alone would give", "labels": "unaligned layers would give"}
_LEVEL = 0.025  # in each tail


def null_record(test: NullTest) -> dict[str, Any]:
    names = "model draws seed mean sd p p_slower faster_share disconnected_share unsolved"
    return {name: getattr(test, name) for name in names.split()}


def null_finding(test: NullTest) -> str:
    """One sentence: is λ2 above, below or among those of the draws?"""
    if test.p == test.p_slower == 1:
        return "Every draw has the multiplex's own λ2, so this null model tells nothing."
    if 1 / (1 + test.draws) > _LEVEL:
        return f"Too few draws to tell from chance; take at least {round(1 / _LEVEL) - 1}."
    if test.p <= _LEVEL:
        return f"λ2 is higher than {_KEPT[test.model]}."
    if test.p_slower <= _LEVEL:
        return f"λ2 is lower than {_KEPT[test.model]}."
    return f"λ2 is within what {_KEPT[test.model]}."


def null_section(test: NullTest) -> Section:
    rows = [
        ("Their λ2, mean ± sd", f"{test.mean:.6g} ± {test.sd:.3g}"),
        ("p, of a λ2 at least as high", f"{test.p:.3g}"),
        ("p, of a λ2 at least as low", f"{test.p_slower:.3g}"),
        ("Draws that are faster than their best layer", f"{test.faster_share:.1%}"),
    ]
    if test.disconnected_share:
        rows.append(("Draws that are disconnected, with λ2 = 0", f"{test.disconnected_share:.1%}"))
    if test.unsolved:
        rows.append(("Draws left unsolved, which count against both p", f"{test.unsolved:,}"))
    what = counted(test.draws, _DRAWS[test.model]) + " of each layer's nodes" * (
        test.model == "labels"
    )
    return Section(f"Chance: {what}, seed {test.seed}", [null_finding(test), Table(rows, "<<")])
