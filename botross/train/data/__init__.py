"""From pairs of pictures and label maps to training batches."""
