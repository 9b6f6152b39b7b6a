"""Reading users' tables, from memory or from files."""

from riskgain.tables.opening import open_table
from riskgain.tables.options import ReadOptions
from riskgain.tables.table import InputTable

__all__ = ["InputTable", "ReadOptions", "open_table"]
