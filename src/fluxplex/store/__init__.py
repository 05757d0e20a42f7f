"""Atomic writes, and the stamp that every stored file carries."""
