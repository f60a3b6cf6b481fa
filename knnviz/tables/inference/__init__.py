"""Inference of the layout, the schema and the roles. It runs once, on the training table."""
