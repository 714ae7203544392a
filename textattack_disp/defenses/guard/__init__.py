"""`guard`: a small filter beside the model, whose evidence no added text can lower."""
