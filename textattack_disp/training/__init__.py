"""One resumable loop, and a file for each thing trained."""
