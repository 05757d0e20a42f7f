"""Fluid communities of a table: selection, permeability (K), flow (Q) and the cut."""
