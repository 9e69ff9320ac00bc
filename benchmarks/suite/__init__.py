"""The parts of `python -m benchmarks`: a module for each column of its table, their inputs and the meter."""
