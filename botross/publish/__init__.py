"""Publishing: the model, the paired data set and the Space, and examples from contributors."""
