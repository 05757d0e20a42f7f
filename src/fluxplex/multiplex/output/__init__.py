"""The report, tables and figures of one network."""
