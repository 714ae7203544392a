"""Tables of `mend`."""

from collections.abc import Sequence

from benchmarks.tables.parts import markdown, result
from textattack_disp.report.tables import Figures, figure
from textattack_disp.results.statistics import proportion

_MEASURES = ("exact", "word", "offered", "within_reach")


def _pooled(rows: Sequence[Figures], measure: str) -> str:
    parts = [row[measure] for row in rows]
    hits, count = sum(round(part["share"] * part["n"]) for part in parts), sum(part["n"] for part in parts)
    return figure(proportion("share", hits, count), "share")


def _line(name: str, rows: Sequence[Figures]) -> list[str]:
    return [name, f"{sum(row['exact']['n'] for row in rows):,}", *(_pooled(rows, measure) for measure in _MEASURES)]


def _worst(rows: Sequence[Figures], measure: str, count: int) -> list[Figures]:
    return sorted(rows, key=lambda row: row[measure]["share"])[:count]


def mend_families() -> str:
    measured = result("mend-restoring")
    groups = {
        "Held-out families": [row for row in measured["families"] if row["held_out"]],
        "Other families": [row for row in measured["families"] if not row["held_out"]],
        "`disguise`'s tricks": measured["tricks"],
        "The paper's typos": measured["paper"],
    }
    lines = []
    for title, rows in groups.items():
        lines.append(_line(f"**{title}, all {len(rows)}**", rows))
        lines += [_line(row["name"], [row]) for row in _worst(rows, "exact", 3)]
    return markdown(["disguise", "texts", "text exact", "word back", "word offered", "offered, if within reach"], lines)


def mend_styles() -> str:
    rows = result("mend-restoring")["styles"]
    groups = [(f"**All {len(rows)}**", rows), *((row["style"], [row]) for row in _worst(rows, "word", 4))]
    return markdown(
        ["style", "words", "word back", "word offered"],
        (
            [name, f"{sum(row['word']['n'] for row in each):,}", _pooled(each, "word"), _pooled(each, "offered")]
            for name, each in groups
        ),
    )


def mend_reliability() -> str:
    return markdown(
        ["probability", "readings", "mean probability, %", "true, %"],
        (
            [f"{row['from']} to {row['to']}", f"{row['n']:,}", f"{100 * row['stated']:.1f}", figure(row, "share")]
            for row in result("mend-restoring")["reliability"]["bands"]
        ),
    )


def mend_others() -> str:
    rows = result("mend-restoring")["others"].items()
    return markdown(
        ["source", "words", "word back"], ([name, f"{row['n']:,}", figure(row, "share")] for name, row in rows)
    )


def mend_clean() -> str:
    return markdown(
        ["text", "words", "edits", "harmful edits", "made rude", "texts flagged, %"],
        (
            [
                row["data"] + "\u2020" * row["source_was_fitted"],
                f"{row['edits']['words']:,}",
                *(figure(row[name], "rate", 1, 2) for name in ("edits", "harmful")),
                row["made_rude"],
                figure(row["flagged"], "share"),
            ]
            for row in result("mend-clean")["rows"]
        ),
    )


def mend_codes() -> str:
    rows = result("mend-clean")["codes"].items()
    return markdown(["codes", "n", "edited, %"], ([kind, row["n"], figure(row, "share")] for kind, row in rows))


def mend_languages() -> str:
    return markdown(
        ["language", "texts", "text exact, %", "clean edits", "with `language=en`"],
        (
            [
                *(row["language"], f"{row['restored']['n']:,}", figure(row["restored"], "share")),
                *(figure(row[name], "rate", 1) for name in ("clean", "clean_read_as_english")),
            ]
            for row in result("mend-languages")["rows"]
        ),
    )


def mend_adapting() -> str:
    rows = result("mend-adapting")["rows"]
    clean, damaged = rows[0]["edits"]["n"], rows[0]["restored"]["n"]
    return markdown(
        ["", f"edits in 1,000 words of {clean:,} clean texts", "of them exchanges", f"of {damaged} typos restored, %"],
        (
            [
                row["defense"],
                figure(row["edits"], "rate", 1),
                figure(row["exchanged"], "rate", 1),
                figure(row["restored"], "share"),
            ]
            for row in rows
        ),
    )


def mend_speed() -> str:
    return markdown(
        ["texts", "n", "ms a text", "as a share of 22fab30's time"],
        (
            [row["texts"], f"{row['n']:,}", f"{row['ms']:.2f}", figure(row, "ratio", 1, 2)]
            for row in result("mend-speed")["rows"]
        ),
    )


def mend_footprint() -> str:
    measured = result("mend-footprint")
    return markdown(
        ["", "measured"],
        [
            ["a new environment with `lite/`", f"{measured['installed_megabytes']:.0f} MB"],
            *([f"memory, `{language}`", f"{size:.0f} MB"] for language, size in measured["peak_megabytes"].items()),
            *(
                [
                    f"{row['characters']:,} characters of disguises",
                    f"{row['seconds_per_100000']:.0f} s for each 100,000",
                ]
                for row in measured["growth"]
            ),
        ],
    )


TABLES = (
    *(mend_families, mend_styles, mend_reliability, mend_others, mend_clean, mend_codes),
    *(mend_languages, mend_adapting, mend_speed, mend_footprint),
)
