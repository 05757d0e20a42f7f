"""The four stages as published in section III-B of the paper; see docs/clustering-method.md."""
