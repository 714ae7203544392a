"""Fitting, saving and using a guard."""

import json
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from typer.testing import CliRunner

from textattack_disp import InputError, fit_guard, load_defense
from textattack_disp.cli.train import train
from textattack_disp.defenses.guard.fitting import TooFewRowsError
from textattack_disp.defenses.guard.threshold import allowed_count
from textattack_disp.demo import demo_filter

MODEL, ROWS = demo_filter()
HAM = [text for text, label in ROWS if label == "ham"]
SPAM = "Claim your free cash prize now, click to win a bonus"
EVADING = f"{' '.join(HAM[:12])} Cl@im y0ur f r e e c4sh priiize n0w, clcik to ᴡɪɴ a bo<b></b>nus {HAM[12]}"


@pytest.fixture(scope="module")
def guard():
    return fit_guard(MODEL, ROWS, only_class="spam")


def test_it_blocks_what_gets_past_the_model_and_says_why(guard):
    assert MODEL.predict([EVADING]) == ["ham"]
    plain, evading, harmless = guard.wrap(MODEL)([SPAM, EVADING, "See you at the station"])
    assert (plain.name, plain.guaranteed, evading.name) == ("spam", True, "spam")
    assert {"claim", "free", "prize", "click"} <= set(evading.blocked_by)
    assert (harmless.name, harmless.blocked_by, harmless.guaranteed) == ("ham", (), False)
    assert harmless.probabilities == pytest.approx(MODEL.predict_proba(["See you at the station"])[0])


def test_the_model_blocks_too_as_the_text_stands_and_mended(guard):
    model = guard.wrap(lambda texts: ["spam" if "weather" in text else "ham" for text in texts])
    answers = model(["nice weather", "nice w3ather", "nice day"])
    assert [(a.name, a.guaranteed) for a in answers] == [("spam", False), ("spam", False), ("ham", False)]


def test_evidence_does_not_add_up_over_a_long_text(guard):
    words = [term for term in guard.evidence.terms if term.isalpha()]
    light = [word for word in words if guard.evidence.weigh(word)[0] < guard.evidence.threshold / 3][:30]
    between = " the quiet river ran slowly past their garden wall" * 4 + " "
    together, apart = (guard.evidence.weigh(gap.join(light))[0] for gap in (" ", between))
    assert apart < guard.evidence.threshold < together


def test_a_saved_guard_is_the_same_guard_and_holds_no_text(guard, tmp_path):
    guard.save(tmp_path / "new" / "guard")
    loaded = pickle.loads(pickle.dumps(load_defense(tmp_path / "new" / "guard")))
    assert (loaded.evidence, loaded.fitted, loaded.fingerprint) == (guard.evidence, guard.fitted, guard.fingerprint)
    with ThreadPoolExecutor(4) as pool:
        assert {batch[0].name for batch in pool.map(loaded.wrap(MODEL), [[EVADING]] * 8)} == {"spam"}
    assert max(len(term.split()) for term in loaded.evidence.terms) == 2


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format_version": 2}, "format version 2"),
        ({"threshold": "high"}, "damaged.*threshold"),
        ({"terms": ["one"]}, "does not match"),
        ({"weights_sha256": "0"}, "does not match"),
    ],
)
def test_a_damaged_folder_is_refused(guard, tmp_path, change, cause):
    guard.save(tmp_path)
    (tmp_path / "guard.json").write_text(json.dumps(json.loads((tmp_path / "guard.json").read_text()) | change))
    with pytest.raises(InputError, match=cause):
        load_defense(tmp_path)


def test_saving_overwrites_no_other_model(guard, tmp_path):
    (tmp_path / "weights.safetensors").write_text("theirs")
    with pytest.raises(InputError, match="folder of its own"):
        guard.save(tmp_path)
    assert (tmp_path / "weights.safetensors").read_text() == "theirs"


def test_it_is_the_last_step_of_a_pipeline(guard):
    pipeline = clone(make_pipeline(FunctionTransformer(np.char.strip), guard.as_classifier(MODEL))).fit(
        [SPAM], ["spam"]
    )
    assert list(pipeline.predict([EVADING, HAM[0]])) == ["spam", "ham"]
    assert pipeline.predict_proba([HAM[0]]) == pytest.approx(MODEL.predict_proba([HAM[0]]))


def test_it_is_fitted_and_used_with_numpy_alone_and_alike_in_every_process(guard, tmp_path):
    guard.save(tmp_path)
    (tmp_path / "rows.json").write_text(json.dumps([ROWS, {t: MODEL.predict_proba([t])[0].tolist() for t, _ in ROWS}]))
    program = f"""
import json, sys
sys.modules.update(dict.fromkeys(["torch", "scipy", "sklearn", "pandas", "textattack"]))
from textattack_disp import fit_guard
rows, known = json.load(open({str(tmp_path / "rows.json")!r}))
model = lambda texts: [known.get(text, [1.0, 0.0]) for text in texts]
model.class_names = ["ham", "spam"]
guard = fit_guard(model, list(map(tuple, rows)), only_class="spam")
print(guard.wrap(model)([{EVADING!r}])[0].name, hash(guard.evidence.weights))
"""
    ran = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=False)
    assert ran.stdout.split() == ["spam", str(hash(guard.evidence.weights))], ran.stderr


def test_the_command_works_with_classes_alone_within_its_queries(tmp_path):
    (tmp_path / "rows.jsonl").write_text("".join(json.dumps({"text": t, "label": c}) + "\n" for t, c in ROWS))
    (tmp_path / "filter.py").write_text(
        "from pathlib import Path\n"
        "def block(texts):\n"
        "    with Path(__file__).with_name('asked').open('a') as asked:\n"
        "        asked.write('.' * len(texts))\n"
        "    return ['junk' if 'free' in text else 'fine' for text in texts]\n"
    )
    model, out = f"{tmp_path}/filter.py:block", tmp_path / "guard"
    flags = f"guard --model {model} --data {tmp_path}/rows.jsonl --only-class spam --out {out} --max-queries 100"
    assert "--label-map" in str(CliRunner().invoke(train, flags).exception)
    (tmp_path / "asked").unlink()
    result = CliRunner().invoke(train, f"{flags} --label-map ham=fine,spam=junk", catch_exceptions=False)
    assert "140 harmful and 260 harmless" in " ".join(result.output.split())
    assert len((tmp_path / "asked").read_text()) <= 100
    answers = load_defense(out).wrap(model)([EVADING, HAM[0]])
    assert [(answer.name, answer.log_probs) for answer in answers] == [("junk", None), ("fine", None)]


RARE = ["buffoon", "oaf", "dunce", "cretin", "nitwit", "imbecile", "dimwit", "ninny", "dullard", "halfwit", "lummox"]
INSULTS = dict.fromkeys([*RARE, "moron"], 6) | {"clown": 2.5}


def rudeness(texts):
    """Knows insults that no row has, and is watered down by every other word."""
    split = [text.lower().replace(".", " ").split() for text in texts]
    return [max(INSULTS.get(word, 0) for word in [*words, ""]) - 1 - len(words) / 8 for words in split]


def test_the_models_own_scores_win_where_it_knows_more_than_the_rows():
    # Each insult is in one row, so the rows teach nothing of the one that is held out.
    rows = [(f"{text} {word}", 1) for text, word in zip(HAM, [*RARE, "clown"], strict=False)]
    rows += [(text, 0) for text in [*HAM, "The clown at the fair made balloon animals for all of the children in turn"]]
    model = fit_guard(rudeness, rows, only_class=1, scores="logits").wrap(rudeness)
    padding = " ".join(HAM[:8])
    unseen, mild, harmless = model([f"{padding} you m0r0n", f"{padding}. Such a cl0wn. {padding}", padding])
    assert (unseen.label, unseen.blocked_by) == (1, ["moron"])
    assert (mild.label, mild.blocked_by, mild.guaranteed, harmless.label) == (1, ["clown"], False, 0)


@pytest.mark.parametrize(
    ("change", "error", "cause"),
    [
        ({"rows": ROWS[:100]}, TooFewRowsError, "99 others"),
        ({"rows": ROWS[:60] * 5}, TooFewRowsError, "different texts"),
        ({"false_positives": 0.001}, TooFewRowsError, "999 others"),
        ({"false_positives": 1}, InputError, "such as 0.01"),
        ({"only_class": "eggs"}, InputError, "the classes are ham, spam"),
        ({"rows": [((text, text), label) for text, label in ROWS]}, InputError, "not pairs"),
    ],
)
def test_bad_input_is_refused(change, error, cause):
    with pytest.raises(error, match=cause):
        fit_guard(**{"model": MODEL, "rows": ROWS, "only_class": "spam"} | change)


def test_another_models_classes_and_the_bare_name_are_refused(guard):
    with pytest.raises(InputError, match="fit a guard for this model"):
        guard.wrap(lambda texts: [0.5] * len(texts))([SPAM])
    with pytest.raises(InputError, match="train guard"):
        load_defense("guard")


def test_it_says_when_the_rows_are_too_few_to_know(guard):
    assert [allowed_count(rows, 0.01) for rows in (160, 161, 298, 299, 1000)] == [-1, 0, 0, 1, 6]
    assert "too few" not in str(guard.fitted)
    assert "too few rows to know" in str(fit_guard(MODEL, ROWS[:200], only_class="spam").fitted)
