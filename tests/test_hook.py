import os
import subprocess
import sys
from pathlib import Path


def python(code, **environment):
    code = f"import gc; gc.disable()\n{code}"
    done = subprocess.run([sys.executable, "-c", code], env=os.environ | environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-2000:]
    return done


def test_other_programs_load_only_the_hook():
    # Without `site`, nothing else that is installed can load a module.
    root = Path(__file__).parents[1]
    line = (root / "textattack_disp_hook.pth").read_text(encoding="utf-8")
    code = f"import os, sys; before = set(sys.modules)\n{line}\nprint(*set(sys.modules) - before)"
    done = subprocess.run([sys.executable, "-S", "-c", code], cwd=root, capture_output=True, text=True, check=True)
    assert set(done.stdout.split()) == {"textattack_disp", "textattack_disp.hook"}


def test_without_the_hook_or_nltks_data_register_still_works(tmp_path):
    code = """
import nltk
nltk.data.path.clear()
from textattack_disp import TransformerWrapper, register
from textattack.attack_args import ATTACK_RECIPE_NAMES
print("disp-swap" in ATTACK_RECIPE_NAMES)
register()
print("disp-swap" in ATTACK_RECIPE_NAMES, "the" in nltk.corpus.stopwords.words("english"))
"""
    done = python(code, TEXTATTACK_DISP_HOOK="0", TEXTATTACK_DISP_CACHE=str(tmp_path))
    assert done.stdout.split()[-3:] == ["False", "True", "True"]
    assert done.stderr.count("stop words are missing") == 1


def test_a_hushed_first_import_says_nothing_of_nltk(tmp_path):
    code = """
import sys, nltk
nltk.data.path.clear()
asked = []
nltk.download = lambda name: print(asked.append(name), name, file=sys.stderr)
from textattack_disp import hook
hook.hush_textattack_import()
import textattack_disp.run, textattack
print("stopwords" in asked)
"""
    done = python(code, TA_CACHE_DIR=str(tmp_path / "theirs"), TEXTATTACK_DISP_CACHE=str(tmp_path / "ours"))
    assert (done.stdout, done.stderr) == ("True\n", "")


def test_help_imports_no_model_library():
    code = "import sys, textattack_disp.cli.main, textattack_disp.report.page; print(*sys.modules)"
    assert not set(python(code).stdout.split()) & {"torch", "numpy", "transformers", "textattack", "pyarrow"}


def test_with_its_models_cached_restoring_needs_neither_textattack_nor_the_network(defenses):
    code = """
import os, sys
sys.addaudithook(lambda event, _: event == "socket.getaddrinfo" and os._exit(9))
from textattack_disp import load_defense
for name in ("disp+sc", "channel"):
    print(load_defense(name).restore(["an orignal film"])[0].text)
print("textattack" in sys.modules)
"""
    assert python(code).stdout.splitlines() == ["an original film", "an original film", "False"]


def test_textattack_lists_each_recipe_by_a_class_name_that_it_can_evaluate():
    from textattack import attack_args, training_args

    from textattack_disp import register
    from textattack_disp.registry.attacks import ATTACKS

    register()
    assert attack_args.ATTACK_RECIPE_NAMES["evader"] == "textattack_disp.attacks.Evader"
    for name in ATTACKS.own:
        for module in (attack_args, training_args):
            assert eval(attack_args.ATTACK_RECIPE_NAMES[name], vars(module)) is ATTACKS.load(name)
