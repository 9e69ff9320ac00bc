"""Guesses what a drawing in any colours shows: page, then pigments, then pieces, then their names."""
