"""`harden`: fine-tuning a classifier against attacks, and the audit that it ends with."""
