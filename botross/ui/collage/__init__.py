"""The Collage tab."""
