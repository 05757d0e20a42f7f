"""What all results share in how they are shown: plot style, wording, tables and the HTML page."""
