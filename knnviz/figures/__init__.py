"""Results as Plotly figures, and as the view models that the explorer draws."""
