"""What `--attacks` names, as something that builds a TextAttack attack on a victim."""

import copy
import logging
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import textattack
from textattack.attack_args import ATTACK_RECIPE_NAMES
from textattack.constraints.semantics.sentence_encoders import UniversalSentenceEncoder as StockEncoder
from textattack.goal_functions import InputReduction
from textattack.shared import AttackedText

from textattack_disp.attacks.adapter import VictimWrapper
from textattack_disp.attacks.replay import replay_file
from textattack_disp.errors import InputError, RunStoppedError, describe, safe_cause
from textattack_disp.files import file_digest
from textattack_disp.models.meaning import Embed, UniversalSentenceEncoder
from textattack_disp.papers.latent.sentence_network import StoredAutoencoder
from textattack_disp.registry.attacks import ATTACKS, Traits
from textattack_disp.registry.options import check_options, option_names, split_options
from textattack_disp.user_code import load_object, user_file

# TextAttack logs a line for each goal function that it builds.
textattack.shared.logger.setLevel(logging.ERROR)

Builder = Callable[..., textattack.Attack]

_VECTORS, _USE = "TextAttack's counter-fitted vectors", "the Universal Sentence Encoder"
_TAGGER = "NLTK's part-of-speech tagger"
# What stock recipes fetch from outside the Hugging Face hub.
_DOWNLOADS = {
    "a2t": (_VECTORS, _TAGGER),
    "alzantot": (_VECTORS, "Google's one-billion-word language model"),
    "bae": (_TAGGER, _USE),
    "bert-attack": (_USE,),
    "checklist": ("flair's named-entity tagger",),
    "clare": ("flair's part-of-speech tagger", _USE),
    "faster-alzantot": (_VECTORS, "the Learning-to-Write language model"),
    "hotflip": (_VECTORS, _TAGGER),
    "iga": (_VECTORS,),
    "kuleshov": (_VECTORS,),
    "leap": ("NLTK's WordNet",),
    "pso": ("TextAttack's HowNet word list", "flair's part-of-speech tagger"),
    "pwws": ("NLTK's WordNet",),
    "textbugger": (_VECTORS, _USE, "a homoglyph file that TextAttack's wheel lacks"),
    "textfooler": (_VECTORS, _TAGGER, _USE),
}
_NLTK_PACKAGES = {_TAGGER: "averaged_perceptron_tagger_eng universal_tagset", "NLTK's WordNet": "wordnet omw-1.4"}
_INSTEAD = dict.fromkeys(("bae", "bert-attack", "clare"), "synonym or bert-attack-style") | {"textbugger": "disguise"}
_NO_FLIP = ("input-reduction", "morpheus", "seq2sick")
_TRIAL_TEXT = "The film was good ."


class Recipe(NamedTuple):
    name: str
    builder: Builder
    source: Any
    """The class or function that was named."""
    options: Mapping[str, Any]
    fingerprint: str | None
    """Changes with whatever decides its results, beyond the settings that a folder holds fixed."""

    @property
    def needs(self) -> str:
        """Labels, scores or gradients."""
        return str(getattr(self.source, "needs", "scores"))

    @property
    def traits(self) -> Traits:
        return traits if isinstance(traits := getattr(self.source, "traits", None), Traits) else Traits()

    @property
    def is_own(self) -> bool:
        return str(getattr(self.source, "__module__", "")).startswith("textattack_disp.attacks.")

    def build(self, model: VictimWrapper) -> textattack.Attack:
        try:
            attack = self.builder(model)
        except RunStoppedError:
            raise
        except Exception as error:
            raise InputError(f"cannot build the attack {self.name}: {describe(error)}") from safe_cause(error)
        if not isinstance(attack, textattack.Attack):
            raise InputError(f"{self.name} returned a {type(attack).__name__}, not a TextAttack Attack")
        goal = attack.goal_function
        if isinstance(goal, InputReduction) or type(goal).__module__.startswith("textattack.goal_functions.text"):
            raise _no_flip(self.name)
        if not attack.search_method.is_black_box and getattr(attack.search_method, "wir_method", None):
            # Or each example would fail in the same way.
            try:
                model.get_grad(_TRIAL_TEXT)
            except InputError as error:
                raise InputError(f"cannot run the attack {self.name}: {error}") from error
        return attack


def load_recipe(name: str, entry: Any, shared: Mapping[str, Any], similarity: Embed | None) -> Recipe:
    """`entry` is a registered name, one of TextAttack's, `file.py:name`, or an object."""
    if not isinstance(entry, str):
        return Recipe(name, _builder(entry, name), _source(entry), {}, _version(entry) or None)
    base, options = split_options(entry)
    marks = [] if entry == name else [entry]
    if base in ATTACKS.own or (base in ATTACKS and not _is_stock(base)):
        found = ATTACKS.load(base)
        builder = _builder(found, name)
        check_options(f"the attack {base}", builder, options, skip=1)
        taken = option_names(builder, skip=1)
        options = {key: value for key, value in shared.items() if key in taken} | options
        builder = partial(builder, **({"similarity": similarity} if "similarity" in taken else {}) | options)
        options.pop("harmless", None)  # The user's texts, and options are stored.
        marks += filter(None, (_latent_mark(options), ATTACKS.plugin_version(base)))
        if base == "replay":
            marks.append(file_digest(replay_file(options.get("file"))))
    elif _is_stock(base):
        if base in _NO_FLIP:
            raise _no_flip(base)
        found = getattr(textattack.attack_recipes, ATTACK_RECIPE_NAMES[base].split(".")[-1])
        check_options(f"the attack {base}", found.build, options, skip=1)
        builder = partial(_build_stock, base, partial(found.build, **options), similarity)
    elif path := user_file(base):
        found = load_object(path, base)
        check_options(f"the attack {base}", builder := _builder(found, name), options, skip=1)
        builder, marks = partial(builder, **options), [*marks, file_digest(path)]
    else:
        raise InputError(f"unknown attack {base!r}; choose from {', '.join(ATTACKS)}, a stock recipe, or file.py:name")
    return Recipe(name, builder, _source(found), options, " ".join(filter(None, [*marks, _version(found)])) or None)


def _version(found: Any) -> str:
    return f"version {version}" if (version := getattr(found, "version", None)) else ""


def _is_stock(name: str) -> bool:
    return str(ATTACK_RECIPE_NAMES.get(name)).startswith("textattack.")


def _no_flip(name: str) -> InputError:
    return InputError(f"the goal of the attack {name} is no change of class, so it says nothing of accuracy")


def _source(found: Any) -> Any:
    recipe = getattr(found, "func", found)
    return getattr(recipe, "__self__", recipe)


def _builder(found: Any, name: str) -> Builder:
    if isinstance(found, textattack.Attack):
        return partial(_aimed_at, found)
    if not callable(builder := getattr(found, "build", found)):
        raise InputError(f"the attack {name} is a {type(found).__name__}, not a recipe or a function of a model")
    return builder  # type: ignore[no-any-return]


def _aimed_at(attack: textattack.Attack, model: VictimWrapper) -> textattack.Attack:
    """The parts of an attack that is already built, against another model."""
    goal = copy.copy(attack.goal_function)
    goal.model = model
    constraints = [*attack.pre_transformation_constraints, *attack.constraints]
    return type(attack)(goal, constraints, attack.transformation, copy.copy(attack.search_method))


def _latent_mark(options: Mapping[str, Any]) -> str:
    marks = {key: options[key] for key in ("autoencoder", "epsilon", "surrogate") if key in options}
    if marks.get("autoencoder"):
        marks["autoencoder"] = StoredAutoencoder.open(Path(marks["autoencoder"])).fingerprint
    return ", ".join(f"{key} {value}" for key, value in marks.items())


def _build_stock(name: str, build: Builder, similarity: Embed | None, model: VictimWrapper) -> textattack.Attack:
    if name == "hotflip" and not isinstance(model.model, textattack.models.helpers.LSTMForClassification):
        raise InputError("TextAttack runs it only on its own word-level LSTM; latent-pgd uses any model's gradient")
    try:
        attack = build(model)
        for constraint in attack.constraints:
            if isinstance(constraint, StockEncoder) and isinstance(similarity, UniversalSentenceEncoder):
                constraint.encode = similarity
        if name in _DOWNLOADS:
            # Some parts download only when they are first used.
            attack.get_transformations(text := AttackedText(_TRIAL_TEXT), original_text=text)
    except Exception as error:
        if name not in _DOWNLOADS:
            raise
        raise InputError(_remedy(name, error)) from error
    return attack


def _remedy(name: str, error: Exception) -> str:
    """One line. NLTK's own message is a box of asterisks."""
    cause = "NLTK lacks some data" if type(error) is LookupError else describe(error)
    packages = [package for need, package in _NLTK_PACKAGES.items() if need in _DOWNLOADS[name]]
    install = f"For NLTK's part, run: python -m nltk.downloader {' '.join(packages)}. " if packages else ""
    instead = _INSTEAD.get(name, "synonym or textfooler-style")
    return f"{cause}. It needs {', '.join(_DOWNLOADS[name])}. {install}With only the hub, use {instead} instead"
