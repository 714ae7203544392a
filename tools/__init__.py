"""Builders of the shipped lists and weights. Users never run them."""
