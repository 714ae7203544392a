"""Trials and the statistics computed from them."""
