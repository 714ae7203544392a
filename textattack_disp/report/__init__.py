"""A run in words, tables, a page and exports."""
