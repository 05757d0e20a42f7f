"""One multiplex network: its type, its coupling and its analysis."""
