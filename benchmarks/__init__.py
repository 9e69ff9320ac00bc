"""Each feature timed beside its baseline. Run one with `python -m benchmarks.NAME`."""
