"""The validation schemes, the one evaluation, and the verdicts that it allows."""
