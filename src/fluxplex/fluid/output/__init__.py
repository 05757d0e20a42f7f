"""The report, tables and figures of a clustering."""
