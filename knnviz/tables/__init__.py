"""Bytes -> `Grid` -> `Table` of unmodified text -> `ColumnSchema` -> `Dataset` of arrays."""
