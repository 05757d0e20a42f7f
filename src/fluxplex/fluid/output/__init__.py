"""The report, tables and figures of a clustering."""

FILES = ("profiles.csv", "metrics.json", "report.txt", "report.html")  # of every such result
