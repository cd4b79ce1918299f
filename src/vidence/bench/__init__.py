"""Benchmark formats, metrics, runs and reports. The commands are the public surface, not these modules."""
