"""The routes beside Streamlit's own: the web assets, and a WebSocket for each tab."""
