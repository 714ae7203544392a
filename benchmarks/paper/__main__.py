"""Runs experiments of the DISP paper and rewrites docs/paper.md. The same command resumes a stopped one."""

from argparse import ArgumentParser

from benchmarks.paper.experiments import EXPERIMENTS
from benchmarks.paper.run import carry_out
from benchmarks.tables import rewrite_docs

parser = ArgumentParser(description=__doc__)
parser.add_argument("experiments", nargs="+", choices=list(EXPERIMENTS))
for experiment in parser.parse_args().experiments:
    for run in EXPERIMENTS[experiment]:
        carry_out(run)
    rewrite_docs()
