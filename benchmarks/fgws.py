"""Chooses `fgws`'s two defaults as its paper does, on SST-2 training rows. Run `benchmarks.hardening` first."""

import numpy as np

from benchmarks.common import VICTIM, save_result
from benchmarks.hardening import FOLDER
from textattack_disp import load_defense
from textattack_disp.results.statistics import proportion
from textattack_disp.results.trials import read_trials
from textattack_disp.victims.scores import ScoreOptions
from textattack_disp.victims.transformer import TransformerVictim


def main() -> None:
    trials = list(read_trials(FOLDER / "runs" / "undefended" / "trials.jsonl"))
    clean, attacked = [t.original[0] for t in trials], [t.perturbed[0] for t in trials if t.outcome == "fooled"]
    victim, rows = TransformerVictim.from_pretrained(VICTIM, ScoreOptions()), []
    for rare in (3.0, 3.5, 4.0, 4.5, 5.0):
        model = load_defense("fgws", rare=rare).wrap(victim)
        usual, suspect = (np.array([p.restorations[0].score for p in model(texts)]) for texts in (clean, attacked))
        threshold = float(np.percentile(usual, 90))
        caught = proportion("caught", int((suspect > threshold).sum()), len(attacked))
        rows.append({"rare": rare, "threshold": threshold} | caught)
        print(rows[-1])
    save_result("fgws", {"victim": VICTIM, "clean": len(clean), "attacked": len(attacked), "rows": rows})


if __name__ == "__main__":
    main()
