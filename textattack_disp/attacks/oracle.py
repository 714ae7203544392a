"""The oracle of Zhou et al. (2019): of many perturbed copies, one that flips the victim, or else its least sure."""

from random import Random

from more_itertools import chunked
from textattack.goal_function_results import GoalFunctionResult
from textattack.shared import AttackedText

from textattack_disp.attacks.attacked_text import content_words, edited, edited_fields, succeeded
from textattack_disp.attacks.search import PairedSearch
from textattack_disp.attacks.transformations import WordPerturbation, example_rng
from textattack_disp.errors import InputError
from textattack_disp.text.edits import Edit
from textattack_disp.text.perturbations import draw_edits
from textattack_disp.victims.base import Input, as_input

_COPIES_PER_BATCH = 10

_Copy = tuple[Edit, ...]


class OracleSearch(PairedSearch):
    """Draws `candidates` copies of a text, each with `perturbations` different words changed.

    The copies are drawn independently, so the first that flips is distributed as a random one of all that flip.
    The search therefore stops there, unless `early_stop` is off.

    Args:
        candidates: How many copies are drawn.
        perturbations: How many words are changed in each.
        early_stop: Whether to stop at the first batch that holds a flip.
        seed: Decides the draws. Without it they follow TextAttack's `--random-seed`.
    """

    transformation_type = WordPerturbation

    def __init__(
        self, candidates: int = 50, perturbations: int = 1, *, early_stop: bool = True, seed: int | None = None
    ) -> None:
        if candidates < 1 or perturbations < 1:
            raise InputError("the oracle needs at least one candidate and one perturbation")
        self.candidates, self.perturbations, self.early_stop, self.seed = candidates, perturbations, early_stop, seed

    def extra_repr_keys(self) -> list[str]:
        return ["candidates", "perturbations", "early_stop"]

    def perform_search(self, initial_result: GoalFunctionResult) -> GoalFunctionResult:
        text = initial_result.attacked_text
        draws, rng = self._draw(text)
        results: dict[_Copy, GoalFunctionResult] = {}
        for batch in self._batches(draws):
            copies = self._allowed_copies(text, batch)
            scored, budget_spent = self.get_goal_results(list(copies.values()))
            results.update(zip(copies, scored, strict=False))
            if budget_spent or any(map(succeeded, scored)):
                break

        drawn = [results[edits] for edits in draws if edits in results]
        if flips := list(filter(succeeded, drawn)):
            return flips[0] if self.early_stop else rng.choice(flips)
        # A text that the victim already gets wrong is not traded for a copy that it gets right.
        if not drawn or succeeded(initial_result):
            return initial_result
        return max(drawn, key=lambda result: result.score)

    def planned_batches(self, text: AttackedText) -> list[list[Input]]:
        """The batches that a search without constraints will query, for as long as none of them holds a flip.

        Args:
            text: The original.
        """
        return [
            [as_input(edited_fields(text, edits)) for edits in batch] for batch in self._batches(self._draw(text)[0])
        ]

    def _draw(self, text: AttackedText) -> tuple[list[_Copy], Random]:
        rng = example_rng(self.seed, self.transformation.kind, text.tokenizer_input)
        words = content_words(text, set(self.get_indices_to_order(text)[1]))
        perturb = self.transformation.perturb
        return [tuple(draw_edits(words, perturb, self.perturbations, rng)) for _ in range(self.candidates)], rng

    def _batches(self, draws: list[_Copy]) -> list[list[_Copy]]:
        size = _COPIES_PER_BATCH if self.early_stop else self.candidates
        return list(chunked(filter(None, dict.fromkeys(draws)), size))

    def _allowed_copies(self, text: AttackedText, draws: list[_Copy]) -> dict[_Copy, AttackedText]:
        copies = {edits: edited(text, edits) for edits in draws}
        for copy in copies.values():
            copy.attack_attrs["last_transformation"] = self.transformation
        # The filter sorts alphabetically, which would spoil the random order.
        allowed = set(map(id, self.filter_transformations(list(copies.values()), text, text)))
        return {edits: copy for edits, copy in copies.items() if id(copy) in allowed}
