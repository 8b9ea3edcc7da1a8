"""Python implementation of the `sweep`, `experiment`, `report` and `trace` commands."""
