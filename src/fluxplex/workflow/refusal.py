"""How the Snakefile turns down a request."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from fluxplex.errors import InputError
from fluxplex.workflow.tracking.address import without_credentials


@contextmanager
def refusing() -> Iterator[None]:
    """End on bad input with its message alone. Snakemake would wrap any exception in a trace."""
    try:
        yield
    except (InputError, OSError) as error:
        print(without_credentials(f"fluxplex: {error}"), file=sys.stderr, flush=True)
        os._exit(2)
