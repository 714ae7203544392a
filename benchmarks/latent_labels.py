"""Draws 50 of latent-pgd's successes to be read. With --changed, records which of them no longer have their label.

Needs the trials of `python -m benchmarks.accuracy latent`. Only row numbers are committed, and no text.
"""

from argparse import ArgumentParser
from random import Random

from benchmarks.common import RUNS, SST2, VICTIM, save_result
from textattack_disp.results.statistics import proportion
from textattack_disp.results.trials import read_trials

COUNT = 50


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--changed", nargs="*", type=int, help="examples whose label changed or became unclear")
    parser.add_argument("--judge", default="model-labelled", help="how the verdicts were made")
    arguments = parser.parse_args()
    trials = read_trials(RUNS / "latent" / "trials.jsonl")
    drawn = Random(0).sample([t for t in trials if t.attack == "latent-pgd" and t.outcome == "fooled"], COUNT)
    if arguments.changed is None:
        for trial in drawn:
            changes = ", ".join(f"{edit.before} -> {edit.after}" for edit in trial.attack_edits[0])
            print(f"{trial.example} (label {trial.label}): {trial.original[0]}\n    {changes}")
        return
    read, changed = sorted(trial.example for trial in drawn), sorted(set(arguments.changed))
    if strays := set(changed) - set(read):
        parser.error(f"example {min(strays)} is not among those drawn")
    result = {"victim": VICTIM, "data": SST2, "judge": arguments.judge, "n": COUNT, "read": read, "changed": changed}
    save_result("latent-labels", result | proportion("label_kept", COUNT - len(changed), COUNT))


if __name__ == "__main__":
    main()
