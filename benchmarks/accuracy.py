"""The five attacks on all of SST-2's validation rows. It is one `bench` run in runs/, and resumes if stopped."""

from benchmarks.common import RUNS, SST2, TRAINED_DEFENSES, VICTIM, data_file, save_result
from textattack_disp import benchmark
from textattack_disp.cli.tables import print_summary
from textattack_disp.cli.terminal import showing_progress


def main() -> None:
    with showing_progress() as progress:
        run = benchmark(
            VICTIM,
            data_file(SST2),
            preset="paper",
            defenses=TRAINED_DEFENSES,
            precision="fp32",
            out=RUNS / "sst2",
            progress=progress,
        )
    print_summary(run.figures)
    run.summary["settings"]["data"] = SST2
    save_result("sst2", run.summary)


if __name__ == "__main__":
    main()
