"""The commands behind docs/results.md. Run them from the repository's root, as `python -m benchmarks.NAME`."""
