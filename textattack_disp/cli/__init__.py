"""The textattack-disp command: parses and prints, nothing else."""
