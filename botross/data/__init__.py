"""The public paintings and their tables, the test split, and the examples that ship with the app."""
