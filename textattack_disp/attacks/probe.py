from textattack_disp.attacks.queries import OutOfQueries, Queries

Probe = Queries
__all__ = ["OutOfQueries", "Probe"]
