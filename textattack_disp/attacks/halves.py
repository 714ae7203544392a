from textattack_disp.attacks.protection import keep_to_half

__all__ = ["keep_to_half"]
