"""Scoring a painter."""
