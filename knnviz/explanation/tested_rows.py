"""The result of an evaluation for each test row, as table columns."""

import numpy as np

from knnviz.analysis.evaluation import Evaluation
from knnviz.formatting import format_cell_number
from knnviz.messages import translate, use_plain_text
from knnviz.tables.cells import Cells
from knnviz.tables.column import Column
from knnviz.tables.options import ColumnKind
from knnviz.tables.schema import ColumnSchema
from knnviz.tables.spellings import make_unique_names


def build_prediction_columns(evaluation: Evaluation, k: int) -> list[Column]:
    """Return the original columns of the test rows, followed by the results at `k`."""
    table = evaluation.table.select_rows(evaluation.positions)
    predictions, targets = evaluation.predictions[k - 1], evaluation.targets
    decimal = table.decimal
    row_numbers = evaluation.table.row_numbers[evaluation.positions]
    result_cells = {"row": list(map(str, row_numbers.tolist()))}
    kinds: dict[str, ColumnKind] = {}
    if evaluation.classes:
        result_cells["prediction"] = [evaluation.classes[code] for code in predictions.tolist()]
        result_cells["right"] = np.where(predictions == targets, "yes", "no").tolist()
        shares = evaluation.get_vote_shares(k).round(4).tolist()
        result_cells["vote_share"] = [format_cell_number(share, decimal) for share in shares]
        kinds["vote_share"] = "number"
    else:
        for name, values in (("prediction", predictions), ("error", predictions - targets)):
            result_cells[name] = [format_cell_number(value, decimal) for value in values.tolist()]
            kinds[name] = "number"
    with use_plain_text():
        result_cells["tie"] = get_tie_labels(evaluation, k)
    if evaluation.fold_indices is not None:
        result_cells["fold"] = list(map(str, (evaluation.fold_indices + 1).tolist()))
    names = make_unique_names([*table.names, *result_cells])[-len(result_cells) :]
    result_columns = [
        Column(name, Cells.from_texts(cells), ColumnSchema(kinds.get(key, "text"), decimal))
        for name, (key, cells) in zip(names, result_cells.items(), strict=True)
    ]
    return [*table.columns, *result_columns]


def get_tie_labels(evaluation: Evaluation, k: int) -> list[str]:
    """Return the kinds of tie that each test row has at `k`, or an empty string for none."""
    labels = np.array(
        ["", translate("votes"), translate("distance"), translate("votes and distance")]
    )
    return labels[evaluation.vote_ties[k - 1] + 2 * evaluation.distance_ties[k - 1]].tolist()
