"""An invented marks sheet with personal columns, and a scene of it with no default left."""

import random

from knnviz.scene import actions
from knnviz.session.session import Session
from support.sessions import apply_action, start_session, upload_file


def build_marks_csv(row_count: int = 40) -> str:
    """Return a German export. Row 5 has no result, and row 9 no oral mark."""
    rng, lines = random.Random(0), ["name;email;written;oral;absences;remark;result"]
    for index in range(row_count):
        written, oral = rng.randrange(10, 60) / 10, rng.randrange(10, 60) / 10
        result = "pass" if written + oral + rng.uniform(-1.5, 1.5) < 7 else "fail"
        name = f"Pupil {chr(65 + index % 26)}{chr(97 + index // 26)}"
        marks = f"{written};{'' if index == 8 else oral}".replace(".", ",")
        lines.append(
            f"{name};p{index}@school.example;{marks};{rng.randrange(9)};"
            f"confidential remark {index};{'' if index == 4 else result}"
        )
    return "\n".join([*lines, ""])


def start_marks_session() -> Session:
    session = start_session()
    upload_file(session, build_marks_csv(), "marks 7b.csv")
    for action in [
        actions.SetLabel("result"),
        actions.DeleteRows([2]),
        actions.SetCells([(3, 2, "2.5")]),
        actions.SetFeatures(["written", "oral"]),
        actions.SetHyperparameters(metric="manhattan", weights="distance"),
        actions.SetScaling("minmax"),
        actions.SetQueryValues({"written": "3,5", "oral": "3,25"}),
        actions.SetK(7),
        actions.SetMaxK(20),
        actions.SetSplit(method="folds", folds=4),
        actions.SetSeed(3),
    ]:
        apply_action(session, action)
    return session
