"""The noisy-channel defence: a detector names suspects, and a ranker weighs their possible originals."""
