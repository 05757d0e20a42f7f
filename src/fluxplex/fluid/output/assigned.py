"""The folder that an assignment of new rows to an earlier clustering leaves."""

from collections.abc import Iterable
from pathlib import Path

from fluxplex.fluid.inputs.features import Features
from fluxplex.fluid.output import findings
from fluxplex.fluid.output.answers import Tally
from fluxplex.fluid.output.choices import principal_view
from fluxplex.fluid.output.drawing import Drawings
from fluxplex.fluid.output.folder import draw_data, write_report, write_rows
from fluxplex.fluid.saved import SavedModel
from fluxplex.report.page import Page, Section
from fluxplex.report.wording import counted

DRIFT = 0.1  # the share of novel rows from which the model no longer describes them


def write_assignment(
    folder: Path, model: SavedModel, origin: str, parts: Iterable[Features], drawings: Drawings
) -> str:
    """Fill the folder with the answers for a table or a scene's strips, and say what was found."""
    tally = Tally(model.assigner, model.classes)
    blocks = ((part, model.assigner.blocks(part.cells, part.has_clock)) for part in parts)
    first = write_rows(folder, blocks, tally, drawings)
    draw_data(folder, first, tally, principal_view(tally.sample), drawings)

    metrics = findings.measure(tally)
    noun, share = findings.noun_of(first), tally.novel / tally.rows
    assigned = counted(int(tally.sizes.sum()), noun)
    sentences = (
        f"Assigned {assigned} to the {findings.groups_of(tally)} of {origin}",
        f"{share:.1%} are novel"
        + ", so much has changed since the fit: consider clustering again" * (share >= DRIFT),
        findings.score_sentence(metrics, noun),
    )
    sections = [
        findings.community_section(first, tally, model.sizes),
        Section("Rows and cells", findings.cell_lines(first, tally, metrics)),
        findings.score_section(first, tally, metrics),
        findings.input_section(first, tally.rows),
    ]
    finding = " ".join(f"{sentence}." for sentence in sentences if sentence)
    tags = {"verdict": "changed" if share >= DRIFT else "alike", "model": model.settings["method"]}
    page = Page(first.source, finding, sections, drawings.finish(), tags)
    found = write_report(folder, page, metrics)
    return f"{findings.describe_input(first, tally.rows)}\n\n{found}"
