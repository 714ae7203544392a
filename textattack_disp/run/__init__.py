"""Plans the cells of a benchmark, runs them and resumes."""

from textattack_disp.hook import let_textattack_import

let_textattack_import()
