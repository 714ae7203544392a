"""An attack whose results TextAttack's loggers can print whatever the text.

TextAttack's own diff guesses the language, which raises on text without letters, and then cuts words by itself.
"""

from collections import OrderedDict
from dataclasses import replace
from functools import partial
from typing import Any

from textattack import Attack
from textattack.attack_results import AttackResult
from textattack.goal_function_results import GoalFunctionResult
from textattack.shared import AttackedText
from textattack.shared.utils import color_text

from textattack_disp.attacks.adapter import attacking
from textattack_disp.text.diff import edits_between
from textattack_disp.text.edits import Edit, apply_edits
from textattack_disp.victims.base import fields_of


class PrintableAttack(Attack):
    def attack(self, example: Any, ground_truth_output: int) -> AttackResult:
        with attacking(self.goal_function, ground_truth_output):
            result = super().attack(example, ground_truth_output)
        result.diff_color = partial(_diff, result.original_result, result.perturbed_result)
        return result


def _diff(before: GoalFunctionResult, after: GoalFunctionResult, color_method: str | None = None) -> tuple[str, str]:
    return (
        _marked(before.attacked_text, after.attacked_text, before.get_text_color_input(), color_method),
        _marked(after.attacked_text, before.attacked_text, after.get_text_color_perturbed(), color_method),
    )


def _marked(text: AttackedText, other: AttackedText, color: str, method: str | None) -> str:
    def colored(edit: Edit) -> Edit:
        # An insertion replaces nothing, so there is nothing to mark.
        return replace(edit, after=edit.before and color_text(edit.before, color, method))

    pairs = zip(fields_of(text.tokenizer_input), fields_of(other.tokenizer_input), strict=True)
    fields = [apply_edits(field, list(map(colored, edits_between(field, theirs)))) for field, theirs in pairs]
    marked = AttackedText(OrderedDict(zip(text.column_labels, fields, strict=True)))
    return str(marked.printable_text(key_color=("bold", "underline"), key_color_method=method))
