"""Training and evaluating the painter."""
