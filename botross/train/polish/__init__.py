"""Fine-tuning a painter on whole pictures, with no critic."""
