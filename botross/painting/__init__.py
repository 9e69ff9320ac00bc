"""Paint: a sketch in brush colours becomes a landscape."""
