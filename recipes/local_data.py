"""For `textattack attack --dataset-from-file recipes/local_data.py`: the data file that DATA names.

Labels must be class numbers. Without DATA it reads the demo's sentences.
"""

import os
from pathlib import Path

from textattack.datasets import Dataset

from textattack_disp.data.examples import DEMO_FILE, read_examples

examples = read_examples(Path(os.environ.get("DATA", DEMO_FILE)))
columns = ["text"] if len(examples[0].texts) == 1 else ["premise", "hypothesis"]
rows = [(example.texts if len(columns) == 2 else example.texts[0], int(example.label)) for example in examples]
dataset = Dataset(rows, input_columns=columns)
