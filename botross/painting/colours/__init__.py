"""The colours that a sketch is painted in."""
