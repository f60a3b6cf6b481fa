"""The reference app: an idiomatic kNN demo with Streamlit's own slider and scikit-learn."""

import os

import numpy as np
import pandas as pd
import plotly.express as px
import streamlit as st
from sklearn.neighbors import KNeighborsClassifier


@st.cache_data
def load_table() -> pd.DataFrame:
    return pd.read_csv(os.environ["TABLE_PATH"])


table = load_table()
k = st.slider("k", 1, 50, 3)
points, class_codes = table[["f0", "f1"]].to_numpy(), pd.factorize(table["label"])[0]
model = KNeighborsClassifier(k).fit(points, class_codes)
grid_x, grid_y = np.linspace(points.min(axis=0), points.max(axis=0), 200).T
grid = np.stack(np.meshgrid(grid_x, grid_y), axis=-1).reshape(-1, 2)
regions = model.predict(grid).reshape(200, 200)
figure = px.scatter(table, x="f0", y="f1", color="label", title=f"k = {k}")
figure.add_heatmap(x=grid_x, y=grid_y, z=regions, opacity=0.2, showscale=False, hoverinfo="skip")
figure.add_scatter(x=[0], y=[0], marker={"symbol": "star", "size": 20}, name="query")
st.plotly_chart(figure)
st.write("Prediction:", model.predict([[0, 0]])[0])
