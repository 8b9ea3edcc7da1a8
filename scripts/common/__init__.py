"""Modules that the benchmarks, the validation scripts and the tests share."""
