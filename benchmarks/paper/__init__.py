"""The DISP paper's experiments, on victims that we train. See docs/paper.md."""
