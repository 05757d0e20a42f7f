"""Classifiers of super-diffusion. The only package that imports torch."""

import os

# Huge pages for large tensors: without them a third of a CPU step is spent on page faults.
# torch reads this at its first allocation.
os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")
