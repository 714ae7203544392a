"""`evader`: someone who sees only blocked or passed, has a few tries, and changes every word at once."""

from collections.abc import Collection, Iterator, Sequence
from copy import copy
from itertools import islice
from typing import Any

from textattack.attack_recipes import AttackRecipe
from textattack.goal_function_results import GoalFunctionResult
from textattack.search_methods import SearchMethod
from textattack.shared import AttackedText
from textattack.transformations import Transformation

from textattack_disp.attacks.adapter import as_wrapper, classification_goal
from textattack_disp.attacks.attacked_text import edited, fields_at, open_words, succeeded
from textattack_disp.attacks.changes import Change, Plan, as_edits
from textattack_disp.attacks.printing import PrintableAttack
from textattack_disp.attacks.protection import keep_words
from textattack_disp.attacks.queries import Queries
from textattack_disp.attacks.transformations import example_rng
from textattack_disp.errors import InputError
from textattack_disp.registry.attacks import EVADER_TRIES, Traits
from textattack_disp.text.evasion import Evasion, chosen_tricks, disguisable
from textattack_disp.text.words import Word

_LARGEST_BATCH = 32


class Evasions(Transformation):
    """The tries at a text. Another search gets them all at once, as texts.

    Args:
        evasion: What draws them.
        tries: How many there are.
        seed: With the text and a try's number, it decides that try. None follows TextAttack's `--random-seed`.
    """

    def __init__(self, evasion: Evasion, tries: int, seed: int | None) -> None:
        self.evasion, self.tries, self.seed = evasion, tries, seed

    def plans(self, text: AttackedText, words: Sequence[Word]) -> Iterator[Plan]:
        """The tries in their order. Each replaces whole fields, which is far cheaper than a change a word.

        Args:
            text: The original.
            words: Those of its words that may change, at their offsets in `text.text`.
        """
        origins, fields = zip(*fields_at(text), strict=True)
        if not text.text.strip():
            return
        free = disguisable(text.text, words)
        by_field = [
            [Word(word.start - at, word.end - at, word.text) for word in free if at <= word.start < at + len(field)]
            for at, field in zip(origins, fields, strict=True)
        ]
        key = example_rng(self.seed, "evader", fields).getrandbits(64)
        for number in range(self.tries):
            drawn = self.evasion.draw(fields, by_field, example_rng(key, number))
            trick = "+".join(drawn.tricks)
            # The first change carries the counts of the whole try.
            counts = [(drawn.changed, drawn.added), *[(0, 0)] * (len(fields) - 1)]
            yield tuple(
                Change(at, at + len(field), written, trick, *counted)
                for at, field, written, counted in zip(origins, fields, drawn.fields, counts, strict=True)
            )

    def extra_repr_keys(self) -> list[str]:
        return ["tries"]

    def _get_transformations(
        self, current_text: AttackedText, indices_to_modify: Collection[int]
    ) -> list[AttackedText]:
        plans = self.plans(current_text, open_words(current_text, set(indices_to_modify)))
        return [edited(current_text, as_edits(current_text.text, plan)) for plan in plans]


class TrySearch(SearchMethod):
    """Sends the tries in their order, and stops at the first that wins each time it is sent again."""

    @property
    def is_black_box(self) -> bool:
        return True

    def check_transformation_compatibility(self, transformation: Any) -> bool:
        # This call is the only way in which TextAttack shows a search its transformation.
        self.transformation = transformation
        return isinstance(transformation, Evasions)

    def perform_search(self, initial_result: GoalFunctionResult) -> GoalFunctionResult:
        if succeeded(initial_result):
            return _after_tries(initial_result, 0)
        queries, made = Queries(self, initial_result), 0
        plans = self.transformation.plans(queries.text, queries.words)
        while batch := list(islice(plans, _batch_size(made, queries.left))):
            with queries.without_scores():
                queries.losses(batch)
            for plan in batch:
                made += 1
                if queries.flips(plan) and queries.confirms(plan):
                    return _after_tries(queries.result(plan, "evader"), made)
        return _after_tries(queries.result(queries.closest, None), made)


def _batch_size(made: int, queries_left: float) -> int:
    """At most half as many again as the tries needed are sent in vain. The last query is for confirming a win."""
    return int(max(0, min(max(1, made // 2), _LARGEST_BATCH, queries_left - 1)))


def _after_tries(result: GoalFunctionResult, tries: int) -> GoalFunctionResult:
    """A copy, since the text may be the caller's own."""
    result = copy(result)
    result.attacked_text = copy(result.attacked_text)
    result.attacked_text.attack_attrs = result.attacked_text.attack_attrs | {"tries": tries}
    return result


class Evader(AttackRecipe):
    """Disguises and pads the whole message, afresh for each try, until one gets through."""

    needs = "labels"
    # The queries past the last try confirm a win.
    traits = Traits(
        reads_scores=False,
        needs_similarity=False,
        pads_with_rows=True,
        usual_queries=(8, EVADER_TRIES + 1, EVADER_TRIES + 10),
    )
    version = 1
    """Rises with any change to the tries, since figures of two versions cannot be compared."""

    @staticmethod
    def build(
        model_wrapper: Any,
        *,
        tries: int = EVADER_TRIES,
        harmless: Sequence[str] = (),
        keep: Sequence[str] | str = (),
        tricks: Sequence[str] | str | None = None,
        without: Sequence[str] | str = (),
        seed: int | None = None,
    ) -> PrintableAttack:
        """Makes the attack.

        Args:
            model_wrapper: The victim.
            tries: The most tries at one text.
            harmless: For a filter, texts that it should pass, to pad with. Without any, it pads with neutral remarks.
            keep: Words and phrases to leave as they are.
            tricks: The tricks to use. None means all.
            without: The tricks to leave out. `html` stands for all that need a browser.
            seed: With the text, it decides every random choice. None follows TextAttack's `--random-seed`.
        """
        if not isinstance(tries, int) or isinstance(tries, bool) or tries < 1:
            raise InputError(f"tries must be a whole number above 0, not {tries!r}")
        if isinstance(harmless, str) or not all(isinstance(text, str) for text in harmless):
            raise InputError("harmless must be a list of texts")
        model = as_wrapper(model_wrapper)
        evasion = Evasion(chosen_tricks(tricks, without), harmless, model.token_limit)
        attack = PrintableAttack(classification_goal(model, None), [], Evasions(evasion, tries, seed), TrySearch())
        keep_words(attack, [keep] if isinstance(keep, str) else keep)
        return attack
