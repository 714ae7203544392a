"""Word vectors and their nearest-neighbour index."""
