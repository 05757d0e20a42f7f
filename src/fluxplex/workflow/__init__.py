"""What the Snakefile and its jobs need. Nothing here imports numerical code."""
