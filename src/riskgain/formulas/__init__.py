"""Formulas and equations: their text, their terms and their design matrices."""
