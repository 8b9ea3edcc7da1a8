"""Benchmarks of simulation speed, which scripts/benchmark.py runs."""
