"""Tables of `mend`."""

from collections.abc import Sequence

from benchmarks.tables.parts import markdown, result
from textattack_disp.report.tables import Figures, figure
from textattack_disp.results.statistics import proportion

_COMPARED = ("mend", "sc", "channel", "disarm")
_WITH_WORD = (*_COMPARED, "word")
_HEADINGS = [f"`{name}`" for name in _COMPARED]


def _shares(row: Figures, names: Sequence[str] = _COMPARED) -> list[str]:
    return [figure(row["restored"][name], "share") for name in names]


def _pooled(rows: Sequence[Figures]) -> Figures:
    def over_all(name: str) -> Figures:
        parts = [row["restored"][name] for row in rows]
        return proportion("share", sum(part["share"] * part["n"] for part in parts), sum(part["n"] for part in parts))

    return {"restored": {name: over_all(name) for name in _WITH_WORD}}


def mend_families() -> str:
    lines = []
    for is_held_out, title in ((False, "**All tuned families**"), (True, "**All held-out families**")):
        rows = [row for row in result("mend-restoring")["families"] if row["held_out"] == is_held_out]
        lines += [
            [title, *_shares(_pooled(rows), _WITH_WORD)],
            *([row["family"], *_shares(row, _WITH_WORD)] for row in rows),
        ]
    return markdown(["family", *_HEADINGS, "`mend`, that word alone"], lines)


def mend_paper() -> str:
    return markdown(
        ["attack", *_HEADINGS, "`mend`, threshold 0.2", "the typo is itself a word"],
        (
            [row["attack"], *_shares(row, (*_COMPARED, "mend(threshold=0.2)")), figure(row["makes_a_word"], "share")]
            for row in result("mend-restoring")["paper"]
        ),
    )


def mend_others() -> str:
    return markdown(
        ["source", "words", *_HEADINGS],
        (
            [row["source"], f"{row['restored']['mend']['n']:,}", *_shares(row)]
            for row in result("mend-restoring")["others"]
        ),
    )


def mend_clean() -> str:
    return markdown(
        ["data", "texts", "`mend`", "of them harmful", *_HEADINGS[1:]],
        (
            [
                row["data"],
                f"{row['mend']['n']:,}",
                *(
                    figure(row[name], "rate", 1, 2 if name in ("mend", "harmful") else 1)
                    for name in ("mend", "harmful", *_COMPARED[1:])
                ),
            ]
            for row in result("mend-clean")["rows"]
        ),
    )


def mend_accuracy() -> str:
    return markdown(
        ["data", "victim", "accuracy, %", *_HEADINGS, "flagged by `mend`, %"],
        (
            [
                *(row["data"], row["victim"], figure(row["accuracy"], "share")),
                *(figure(row[name], "accuracy_change", 100, 2) for name in _COMPARED),
                figure(row["flagged"], "share"),
            ]
            for row in result("mend-clean")["rows"]
        ),
    )


def mend_languages() -> str:
    return markdown(
        ["language", "texts", "restored by `mend`, %", "`sc`", "`disarm`", "clean edits", "with `language=en`"],
        (
            [
                *(row["language"], row["restored"]["mend"]["n"], *_shares(row, ("mend", "sc", "disarm"))),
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
    measured = result("mend-speed")
    first = measured["first_answer"]
    return markdown(
        ["texts", "n", "`mend`, ms", "as a share of", "share"],
        [
            *(
                [name, row["n"], f"{row['ms']:.2f}", "the victim's pass", figure(row, "ratio", 1, 3)]
                for name, row in measured["ratios"].items()
            ),
            [
                "the command's first answer",
                first["n"],
                f"{1000 * first['mend_seconds']:.0f}",
                "`channel`'s",
                figure(first, "ratio", 1, 3),
            ],
        ],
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
    *(mend_families, mend_paper, mend_others, mend_clean, mend_accuracy),
    *(mend_languages, mend_adapting, mend_speed, mend_footprint),
)
