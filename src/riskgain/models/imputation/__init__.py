"""Chained imputation, fast enough to be learned again in every resample."""
