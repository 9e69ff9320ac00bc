"""Collage: new pictures pasted together from pieces of old ones."""
