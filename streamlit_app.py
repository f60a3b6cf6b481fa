import streamlit as st

from knnviz.ui.app import build_app_arguments

page, server_options = build_app_arguments()
app = st.App(page, **server_options)
