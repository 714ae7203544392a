"""TextAttack model wrappers."""

from textattack_disp.hook import let_textattack_import

let_textattack_import()
