"""Sketches: reading them, filling their blanks and composing new ones."""
