"""The clustering methods, their statistics and the choice among them."""
