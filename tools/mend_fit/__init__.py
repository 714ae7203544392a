"""Fitting the model that scores `mend`'s readings."""
