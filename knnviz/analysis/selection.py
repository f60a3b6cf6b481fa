"""The one recommended k, which the page, the report and the command line share."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

from knnviz.analysis.curve import Curve
from knnviz.analysis.evaluation import Evaluation
from knnviz.analysis.predictor import Predictor
from knnviz.arrays import FloatArray


@dataclass(frozen=True, eq=False)
class KSelection:
    """The curves of the training rows if there is a single training set, or else of all rows."""

    curve: Curve  # leave-one-out
    resubstitution: Curve  # each row votes for itself
    evaluation: Evaluation | None  # None if the table cannot be split

    @classmethod
    def from_evaluation(
        cls,
        predictor: Predictor,
        evaluation: Evaluation | None,
        get_curve: Callable[[Predictor, bool], Curve],
    ) -> Self:
        """`predictor` has all rows. `get_curve` takes a predictor and `leave_one_out`."""
        training_predictor = (evaluation and evaluation.training_predictor) or predictor
        curve = (evaluation and evaluation.training_curve) or get_curve(training_predictor, True)
        return cls(curve, get_curve(training_predictor, False), evaluation)

    @property
    def recommended_k(self) -> int:
        return self.curve.best_k

    @property
    def is_held_out(self) -> bool:
        """Whether no test row took part in choosing `recommended_k`."""
        evaluation = self.evaluation
        if evaluation is None or evaluation.training_predictor is None:
            return False
        return not evaluation.training_overlap_count

    @property
    def test_scores(self) -> FloatArray | None:
        """None for a leave-one-out test, whose scores are those of `curve`."""
        evaluation = self.evaluation
        if evaluation is None or (evaluation.split and evaluation.split.method == "leave-one-out"):
            return None
        return evaluation.scores
