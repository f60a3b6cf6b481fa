"""File formats: bytes to a grid of cells, and a table to CSV."""
