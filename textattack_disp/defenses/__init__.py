"""Defences: each rewrites texts and reports its edits."""
