"""kNN on datasets: default settings, evaluation, tuning and batch prediction."""
