"""The defences that ship, apart from their code so that naming them loads no model library."""

NAMES = ("none", "sc", "disp", "disp+sc", "channel")
DEFAULT = "channel"
