"""Models that are Python objects. They are used by their methods, and no library is imported."""
