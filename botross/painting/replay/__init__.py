"""The replay: a clip of a painting being painted."""
