"""Comparisons of ways to train a painter."""
