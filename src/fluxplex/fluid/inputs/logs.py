"""Whether a table is a log: one of its columns is a clock that runs in the rows' order."""

from collections.abc import Mapping
from contextlib import suppress

import numpy as np

from fluxplex.errors import InputError
from fluxplex.fluid.inputs import clocks
from fluxplex.tables.numbers import is_number
from fluxplex.tables.table import Table

_SAMPLE_ROWS = 2000  # of a text column: the first ones, and as many spread over all


def is_log(table: Table, parsed: Mapping[str, np.ndarray]) -> bool:
    """Any column may be the clock, used or not. `parsed` has those that are numbers already."""
    numeric, dated = {}, []
    for name in table.columns:
        first = [] if name in parsed else table.text(name, 5).to_pylist()
        if name in parsed:
            numeric[name] = parsed[name]
        elif any(map(clocks.is_date, first)):
            dated.append(name)
        elif is_number(first[0]):
            with suppress(InputError):  # a column that is only carried may be ambiguous
                numeric[name] = table.numbers(name).values
    clock_columns = [[name] for name, values in numeric.items() if clocks.is_clock(name, values)]
    for names in filter(None, [clocks.date_parts(numeric), *clock_columns]):
        if clocks.runs_in_order(np.column_stack([numeric[name] for name in names])):
            return True
    samples = [table.text(name, _SAMPLE_ROWS) for name in dated]
    if (step := len(table) // _SAMPLE_ROWS) > 1:
        samples += [table.text(name).take(np.arange(0, len(table), step)) for name in dated]
    return any(clocks.is_text_clock(sample.to_pylist()) for sample in samples)
