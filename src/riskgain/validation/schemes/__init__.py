"""The ways to validate. Each is one file, and works for every kind of model."""
