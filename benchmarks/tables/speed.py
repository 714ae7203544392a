"""Tables of time and memory."""

from benchmarks.tables.parts import markdown, result
from textattack_disp.report.tables import figure


def attack_speed() -> str:
    return markdown(
        ["attack", "stock TextAttack", "our precision", "n", "stock time / our time"],
        (
            [row["attack"], row["stock"], row["ours"], row["n"], figure(row, "ratio", 1)]
            for row in result("attack-speed")["rows"]
        ),
    )


def loop_cost() -> str:
    return markdown(
        ["run", "n", "time inside model passes, %"],
        ([row["run"], row["n"], figure(row, "ratio")] for row in result("loop-cost")["shares"]),
    )


def loop_memory() -> str:
    rows = result("loop-memory")["rows"]
    return markdown(["examples", "peak memory, GiB"], ([f"{row['n']:,}", f"{row['peak_gib']:.2f}"] for row in rows))


def start_up() -> str:
    return markdown(["", "ms"], ([row["what"], figure(row, "seconds", 1000)] for row in result("start-up")["rows"]))


def latency() -> str:
    rows = result("defense-speed")["latency"]
    return markdown(["one text", "percentile", "ms"], ([r["of"], r["percentile"], figure(r, "ms", 1)] for r in rows))


def defense_speed() -> str:
    ratios = result("defense-speed")["ratios"]
    return markdown(
        ["texts", "n", "batch", "`channel`'s time / the victim's"],
        ([name.replace(".jsonl.gz", ""), r["n"], r["batch"], figure(r, "ratio", 1, 2)] for name, r in ratios.items()),
    )


def growth() -> str:
    rows = result("defense-speed")["growth"]
    base = rows[0]["seconds_per_1000_words"]
    return markdown(
        ["words in one text", "time a word / the first row's", "peak memory so far, GiB"],
        ([f"{r['words']:,}", f"{r['seconds_per_1000_words'] / base:.2f}", f"{r['peak_gib']:.2f}"] for r in rows),
    )


TABLES = (attack_speed, loop_cost, loop_memory, start_up, latency, defense_speed, growth)
