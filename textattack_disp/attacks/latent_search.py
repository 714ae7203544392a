"""FGSM and PGD in an autoencoder's latent space, as a TextAttack transformation and search."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import compress

import torch
from more_itertools import chunked
from textattack.constraints import Constraint
from textattack.goal_function_results import GoalFunctionResult
from textattack.shared import AttackedText
from textattack.transformations import WordSwap
from torch import Tensor

from textattack_disp.attacks.attacked_text import edited, fields_at, open_words, succeeded
from textattack_disp.attacks.constraints import MaxShareChanged, WordConstraint
from textattack_disp.attacks.search import PairedSearch
from textattack_disp.attacks.transformations import example_rng
from textattack_disp.errors import InputError
from textattack_disp.papers.latent.base import Autoencoder, Code, Decoding
from textattack_disp.papers.latent.gradient import Aim, TokenGradients, VictimGradient
from textattack_disp.papers.latent.steps import Move, radii, row_groups, step
from textattack_disp.text.edits import Edit
from textattack_disp.text.words import Word
from textattack_disp.victims.base import asking_afresh, fields_of

_TEXTS_PER_STEP = 12
_TEXTS_PER_BATCH = 6
_CHECKS_PER_STEP = 3
# The gradient favours antonyms. Once they are refused and forbidden, the same step decodes to other words.
_SCREENINGS_PER_STEP = 6
_RUNNERS_UP_PER_STEP = 16


class LatentPerturbation(WordSwap):
    """Encodes a text so that `LatentSearch` can move it and decode it. Of a pair, it takes the last that may change."""

    def __init__(self, autoencoder: Autoencoder) -> None:
        super().__init__()
        self.autoencoder = autoencoder

    def encode(self, text: AttackedText, allowed: Collection[int], field: int) -> Code:
        origin, own = fields_at(text)[field]
        words = [Word(w.start - origin, w.end - origin, w.text) for w in open_words(text, allowed)]
        return self.autoencoder.encode(own, [word for word in words if 0 <= word.start < len(own)])

    def apply(self, text: AttackedText, decoding: Decoding, field: int) -> AttackedText:
        origin = fields_at(text)[field][0]
        result = edited(text, [replace(e, start=e.start + origin, end=e.end + origin) for e in decoding])
        result.attack_attrs["last_transformation"] = self
        return result

    def _get_replacement_words(self, word: str) -> list[str]:
        raise InputError("LatentPerturbation works only with LatentSearch, which supplies its gradient")


class LatentSearch(PairedSearch):
    """One signed step is FGSM; several, each projected, are PGD. With no `epsilon`, it rises until the goal is met.

    `constraints` are the attack's own: knowing them spares the decoder from writing what they would refuse.
    `random_signs` puts noise in the gradient's place, as a control.
    """

    transformation: LatentPerturbation
    transformation_type, is_black_box = LatentPerturbation, False

    def __init__(
        self,
        gradient: VictimGradient,
        *,
        steps: int = 1,
        epsilon: float | None = None,
        constraints: Sequence[Constraint] = (),
        random_signs: bool = False,
        seed: int | None = None,
    ) -> None:
        if steps < 1 or not (epsilon is None or 0 < epsilon < float("inf")):
            raise InputError("a latent attack needs at least one step, and an epsilon above 0")
        self.gradient, self.steps, self.epsilon, self.constraints = gradient, steps, epsilon, list(constraints)
        self.random_signs, self.seed = random_signs, seed

    def extra_repr_keys(self) -> list[str]:
        return ["steps", "epsilon"]

    def perform_search(self, initial_result: GoalFunctionResult) -> GoalFunctionResult:
        return initial_result if succeeded(initial_result) else _Climb(self, initial_result).run()


class _Climb:
    """The search on one example."""

    def __init__(self, search: LatentSearch, initial: GoalFunctionResult) -> None:
        self._search, self._initial, self._text = search, initial, initial.attacked_text
        self._goal, self._autoencoder = search.goal_function, search.transformation.autoencoder
        allowed, words = set(search.get_indices_to_order(self._text)[1]), self._text.words_per_input
        self._field = len(words) - 1 if max(allowed, default=-1) >= len(words[0]) or not words[0] else 0
        self._code = search.transformation.encode(self._text, allowed, self._field)
        target = getattr(self._goal, "target_class", None)
        self._aim = Aim(int(initial.ground_truth_output), False) if target is None else Aim(target, True)
        limits = [c.limit(self._text) for c in search.constraints if isinstance(c, MaxShareChanged)]
        self._max_rows = min([len(self._code.z), *limits])
        self._is_wide = self._autoencoder.keeps_words and search.steps > 1 and not search.epsilon
        self._results: dict[Decoding, GoalFunctionResult] = {(): initial}
        self._gradients: dict[str, TokenGradients] = {}
        rng = example_rng(search.seed, self._text.tokenizer_input)
        self._noise = torch.Generator().manual_seed(rng.getrandbits(32))

    def run(self) -> GoalFunctionResult:
        if not self._max_rows:
            return self._initial
        move, [decoding] = Move(torch.zeros_like(self._code.z)), self._code.decode(self._code.z[None])
        best = self._query([decoding]).get(decoding)
        # The first half of the paper's rule: the reconstruction itself must keep the class.
        if best is None or best.output != self._initial.output:
            return self._initial
        search = self._search
        for radius in radii([search.epsilon] if search.epsilon else self._autoencoder.epsilons, search.steps):
            if self._is_spent():
                break
            moves, earlier = self._next_moves(move, radius), decoding
            if self._is_wide and not moves:
                break
            if success := self._first_success(moves):
                return success
            scores = {d: r.score for d, r in self._query(list(moves)).items() if not succeeded(r)}
            gains = sorted((d for d in scores if scores[d] > best.score), key=scores.__getitem__, reverse=True)
            useless = [d for d in moves if d not in gains]
            for gain in gains[:_CHECKS_PER_STEP]:
                if self._is_allowed(gain):
                    self._code.favour(self._code.z + moves[gain].offset, gain)
                    decoding, move, best = gain, self._most_needed_first(moves[gain]), self._results[gain]
                    break
                useless.append(gain)
            self._forbid_useless(useless, {*earlier, *decoding})
        # A new text that fools no one is no version of the original.
        return best if self._autoencoder.keeps_words and decoding else self._initial

    def _first_success(self, moves: dict[Decoding, Move]) -> GoalFunctionResult | None:
        for tried in chunked(moves, _TEXTS_PER_BATCH):
            for flip, result in self._query(tried).items():
                if succeeded(result) and (confirmed := self._confirmed(self._pruned(flip))):
                    confirmed.attacked_text.attack_attrs["epsilon"] = moves[flip].epsilon
                    return confirmed
        return None

    def _next_moves(self, start: Move, radius: float) -> dict[Decoding, Move]:
        """Steps that decode to allowed texts not tried yet: the steepest rows first, and the smallest step first."""
        found: dict[Decoding, Move] = {}
        for _ in range(_SCREENINGS_PER_STEP):
            moves = self._steps_from(start, radius)
            refused = self._refused({edit for decoding in moves for edit in decoding})
            found = {decoding: move for decoding, move in moves.items() if refused.isdisjoint(decoding)}
            for edit in refused:
                self._code.forbid(edit)
            if not refused or len(found) >= _TEXTS_PER_BATCH:
                break
        return found

    def _steps_from(self, start: Move, radius: float) -> dict[Decoding, Move]:
        gradient = self._gradient(start)
        if self._is_wide:
            return self._runners_up(start, gradient, radius)
        if self._search.epsilon:
            sizes = [radius] if self._search.steps == 1 else [radius / 4, radius / 2, radius]
        else:
            sizes = [size for size in self._autoencoder.epsilons if size <= radius]
        groups = row_groups(gradient, self._max_rows)
        moves = [step(start, gradient, rows, size, radius, self._max_rows) for rows in groups for size in sizes]
        decodings = self._code.decode(torch.stack([self._code.z + move.offset for move in moves])) if moves else []
        fresh: dict[Decoding, Move] = {}
        for decoding, move in zip(decodings, moves, strict=True):
            if decoding not in self._results and len(fresh) < _TEXTS_PER_STEP * (3 if self._search.steps == 1 else 1):
                fresh.setdefault(decoding, move)
        return fresh

    def _runners_up(self, start: Move, gradient: Tensor, radius: float) -> dict[Decoding, Move]:
        """Untried words of the steepest rows, in the decoder's order. A gradient says little of which word is best."""
        fresh: dict[Decoding, Move] = {}
        for row in gradient.abs().sum(dim=1).argsort(descending=True, stable=True).tolist():
            move = step(start, gradient, [row], radius, radius, self._max_rows)
            for decoding in self._code.runners_up(self._code.z + move.offset, row):
                if decoding not in self._results:
                    fresh.setdefault(decoding, move)
                    if len(fresh) == _RUNNERS_UP_PER_STEP:
                        return fresh
        return fresh

    def _most_needed_first(self, move: Move) -> Move:
        """A step in another row takes the place of the last."""
        if not self._is_wide or not 1 < len(move.rows) == self._max_rows:
            return move
        offsets = [move.offset.index_fill(0, torch.tensor([row]).to(move.offset.device), 0) for row in move.rows]
        shorter = self._code.decode(self._code.z + torch.stack(offsets))
        results = self._query(shorter)
        scores = {row: results[d].score if d in results else 0.0 for row, d in zip(move.rows, shorter, strict=True)}
        return replace(move, rows=tuple(sorted(move.rows, key=scores.__getitem__)))

    def _gradient(self, at: Move) -> Tensor:
        with torch.enable_grad():
            point = (self._code.z + at.offset).requires_grad_()
            soft = self._code.soft_decode(point)
        if soft.text not in self._gradients:
            fields = list(fields_of(self._text.tokenizer_input))
            fields[self._field] = soft.text
            self._gradients[soft.text] = self._search.gradient.at_tokens(fields, self._aim, self._field)
            self._goal.num_queries = min(self._goal.num_queries + 1, self._goal.query_budget)
        gradient = self._search.gradient.through(soft, self._gradients[soft.text], point)
        if self._search.random_signs:
            # Rows that have nothing to choose from stay still, as they do under the gradient.
            return torch.randn(gradient.shape, generator=self._noise).to(gradient) * (gradient != 0)
        return gradient

    def _refused(self, edits: set[Edit]) -> set[Edit]:
        kept = sorted(edits, key=lambda edit: (edit.start, edit.after))
        for constraint in self._search.constraints:
            if isinstance(constraint, WordConstraint):
                kept = list(compress(kept, constraint.allows([(edit.before, edit.after) for edit in kept])))
        return edits - set(kept)

    def _query(self, decodings: Sequence[Decoding]) -> dict[Decoding, GoalFunctionResult]:
        """The victim's result for each, as far as the budget goes."""
        texts = {decoding: self._applied(decoding) for decoding in decodings if decoding not in self._results}
        if texts and not self._is_spent():
            self._results.update(zip(texts, self._search.get_goal_results(list(texts.values()))[0], strict=False))
        return {decoding: self._results[decoding] for decoding in decodings if decoding in self._results}

    def _applied(self, decoding: Decoding) -> AttackedText:
        return self._search.transformation.apply(self._text, decoding, self._field)

    def _is_allowed(self, decoding: Decoding) -> bool:
        """All the constraints. Some cost more than a query, so only a text that would be kept is put to them."""
        text = self._results[decoding].attacked_text
        return bool(self._search.filter_transformations([text], self._text, self._text))

    def _forbid_useless(self, decodings: Iterable[Decoding], kept: Collection[Edit]) -> None:
        """Or the next step, along much the same gradient, would decode to them again."""
        for decoding in decodings:
            if len(new := [edit for edit in decoding if edit not in kept]) == 1:
                self._code.forbid(new[0])

    def _pruned(self, flip: Decoding) -> Decoding:
        """Undo edits until each one that is left is needed."""
        while len(flip) > 1:
            shorter = self._query([tuple(edit for edit in flip if edit != undone) for undone in flip])
            if not (flips := {d: result.score for d, result in shorter.items() if succeeded(result)}):
                break
            flip = max(flips, key=flips.__getitem__)
        return flip

    def _confirmed(self, flip: Decoding) -> GoalFunctionResult | None:
        """A fresh query on the final text, past every cache. It is made even when the budget is spent."""
        if not self._is_allowed(flip):
            if len(flip) == 1:
                self._code.forbid(flip[0])
            return None
        self._goal.clear_cache()
        self._goal.num_queries = min(self._goal.num_queries, self._goal.query_budget - 1)
        with asking_afresh():
            [result], _ = self._search.get_goal_results([self._applied(flip)])
        return result if succeeded(result) else None

    def _is_spent(self) -> bool:
        return bool(self._goal.num_queries >= self._goal.query_budget)
