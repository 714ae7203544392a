"""DISP (Zhou, Jiang, Chang and Wang, EMNLP 2019)."""
