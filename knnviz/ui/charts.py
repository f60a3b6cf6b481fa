"""Plotly figures in Streamlit's panels."""

from typing import Any

import streamlit as st

from knnviz.figures.chart import Chart
from knnviz.figures.chart_plotly import DEFAULT_HEIGHT, build_chart_figure


def show_chart(chart: Chart, key: str, height: int = DEFAULT_HEIGHT) -> None:
    show_figure(build_chart_figure(chart, height), key, chart.description)


def show_figure(figure: Any, key: str, description: str) -> None:
    """`figure` is a Plotly figure, and `description` its alternative text."""
    config = {"displayModeBar": False, "showSendToCloud": False}
    st.plotly_chart(figure, key=key, config=config, alt=description)
