"""Publishing: the model, the paired data set and the Space."""
