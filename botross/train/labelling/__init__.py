"""Labelling the fetched paintings with every brush."""
