import pytest

from textattack_disp import InputError
from textattack_disp.data.examples import Example
from textattack_disp.data.labels import class_numbers

SENTIMENT = ["NEGATIVE", "POSITIVE"]


def classes(labels, class_names, label_map=None):
    numbers = class_numbers([Example(i, ("",), label) for i, label in enumerate(labels)], class_names, label_map)
    return [numbers[label] for label in labels]


@pytest.mark.parametrize(
    ("labels", "class_names", "label_map", "expected"),
    [
        ([1, 0], SENTIMENT, None, [1, 0]),
        (["positive", "Negative"], SENTIMENT, None, [1, 0]),
        ([1, 3], ["1", "2", "3"], None, [0, 2]),
        (["Good", "bad"], SENTIMENT, {"good": "positive", "bad": "0"}, [1, 0]),
        ([0, 1], SENTIMENT, {"0": "1", "1": "0"}, [1, 0]),
        ([-1, 1], ["-1", "1"], None, [0, 1]),
    ],
)
def test_labels_find_their_classes(labels, class_names, label_map, expected):
    assert classes(labels, class_names, label_map) == expected


@pytest.mark.parametrize(
    ("labels", "label_map"), [([-1], None), ([2], None), (["neutral"], None), ([0, 1], {"0": "1"}), ([0], {"0": "so"})]
)
def test_a_label_without_a_class_is_refused(labels, label_map):
    with pytest.raises(InputError, match=r"the model has 0 \(NEGATIVE\)"):
        classes(labels, SENTIMENT, label_map)
