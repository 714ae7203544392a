"""What our searches share."""

from typing import Any

from textattack.search_methods import SearchMethod


class PairedSearch(SearchMethod):
    """A search that works with one kind of transformation, and calls it directly."""

    transformation_type: type
    is_black_box = True
    keeps_last_query = False
    """Whether it stops one query short of the budget, to be able to confirm a flip."""

    def check_transformation_compatibility(self, transformation: Any) -> bool:
        # This call is the only way in which TextAttack shows a search its transformation.
        self.transformation = transformation
        return isinstance(transformation, self.transformation_type)
