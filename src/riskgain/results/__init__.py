"""The `Result` that a study returns, and the making of its rows, tables and curves."""
