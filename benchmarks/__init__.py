"""`python -m benchmarks` times every feature beside its baseline; `python -m benchmarks.NAME` studies one in depth."""
