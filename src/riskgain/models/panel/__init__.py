"""Regressions whose markers are chosen or shrunk: `lasso`, `ridge` and `best`."""
