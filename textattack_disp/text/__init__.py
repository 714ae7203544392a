"""Words and their offsets, edits, and the perturbations as pure functions."""
