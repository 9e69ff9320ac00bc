"""The methods that the painter is compared with."""
