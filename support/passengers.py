"""An invented passenger list with skewed fares, missing ages, small counts and categories."""

import numpy as np


def build_passenger_csv(row_count: int = 891) -> str:
    rng = np.random.default_rng(0)
    lines = ["PassengerId,Survived,Pclass,Sex,Age,SibSp,Parch,Fare,Embarked"]
    for number in range(1, row_count + 1):
        travel_class = rng.choice([1, 2, 3], p=[0.24, 0.21, 0.55])
        is_female = rng.random() < 0.35
        age = int(np.clip(rng.normal(44 - 6 * travel_class, 13), 1, 80))
        fare = min(rng.lognormal(*[(4.1, 0.75), (2.9, 0.45), (2.3, 0.4)][travel_class - 1]), 512)
        log_odds = 0.9 + 2.6 * is_female - travel_class + 1.5 * (age < 12)
        cells = [
            number,
            int(rng.logistic() < log_odds),
            travel_class,
            "female" if is_female else "male",
            "" if rng.random() < 0.2 else age,
            rng.geometric(0.66) - 1,
            rng.geometric(0.74) - 1,
            round(fare, 4),
            rng.choice(["S", "C", "Q"], p=[0.72, 0.19, 0.09]),
        ]
        lines.append(",".join(map(str, cells)))
    return "\n".join(lines) + "\n"
