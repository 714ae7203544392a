"""Tables of `mend`."""

from collections.abc import Sequence

from benchmarks.tables.parts import markdown, result
from textattack_disp.report.tables import Figures, figure
from textattack_disp.results.statistics import proportion

_LANGUAGES = {"es": "Spanish", "fr": "French", "de": "German", "pt": "Portuguese"}
_TEXTS = {
    "go_emotions": "Reddit comments",
    "clinc": "requests to an assistant",
    "sms_spam": "SMS",
    "offensive": "tweets",
    "sst2": "SST-2",
    "ag_news": "AG News",
    "imdb": "IMDb",
    "injection": "prompts",
    "injection/harmless_hard": "harmless prompts that resemble injections",
}


def _pooled(parts: Sequence[Figures]) -> Figures:
    hits, count = sum(round(part["share"] * part["n"]) for part in parts), sum(part["n"] for part in parts)
    return {"n": count} | proportion("share", hits, count)


def mend_restoring() -> str:
    measured, lines = result("mend-restoring"), []
    held_out = [row for row in measured["families"] if row["held_out"]]
    others = [row for row in measured["families"] if not row["held_out"]]
    for title, rows in (
        (f"{len(held_out)} held-out kinds of disguise", held_out),
        (f"{len(others)} other kinds", others),
        (f"{len(measured['tricks'])} tricks of `disguise`", measured["tricks"]),
        (f"{len(measured['styles'])} styles of `evader`, on every word", measured["styles"]),
        *((f"a typo by {row['name']}", [row]) for row in measured["paper"]),
    ):
        word, offered = (_pooled([row[name] for row in rows]) for name in ("word", "offered"))
        lines.append([title, f"{word['n']:,}", figure(word, "share"), figure(offered, "share")])
    for name, title in (
        ("deepwordbug", "other people's runs of DeepWordBug"),
        ("textbugger", "other people's runs of TextBugger"),
        ("holbrook_typos", "schoolchildren's misspellings"),
    ):
        lines.append([title, f"{measured['others'][name]['n']:,}", figure(measured["others"][name], "share"), ""])
    for row in result("mend-languages")["rows"]:
        found = row["restored"]
        lines.append([f"disguises in {_LANGUAGES[row['language']]}", f"{found['n']:,}", figure(found, "share"), ""])
    return markdown(["damage", "words", "restored", "offered"], lines)


def mend_clean() -> str:
    measured = result("mend-clean")
    lines = [
        [
            _TEXTS.get(row["data"], row["data"]) + " \u2020" * row["source_was_fitted"],
            f"{row['edits']['words']:,}",
            *(figure(row[name], "rate", 1) for name in ("edits", "harmful")),
        ]
        for row in measured["rows"]
    ]
    codes, rude = _pooled(list(measured["codes"].values())), sum(row["made_rude"] for row in measured["rows"])
    return (
        f"{markdown(['text', 'words', 'edits in 1,000 words', 'harmful edits in 1,000 words'], lines)}\n"
        f"Of all these edits, {rude} made a rude word. Of {codes['n']:,} random postcodes, part numbers and other "
        f"codes, `mend` edited {figure(codes, 'share')}%.\n"
    )


TABLES = (mend_restoring, mend_clean)
