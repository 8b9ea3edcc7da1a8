"""Comparisons with hardware and with other simulators, which scripts/validate.py runs."""
