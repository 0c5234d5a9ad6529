"""Reads and writes the tables that users bring: JSONL, JSON, CSV, TSV, XLSX, Parquet, YAML and text."""

from goldlist.tables import columns
from goldlist.tables.columns import Columns
from goldlist.tables.reading import is_table, read_rows
from goldlist.tables.row import BadRow, Row
from goldlist.tables.streams import decode
from goldlist.tables.writing import check_writable, write_rows

__all__ = [
    "BadRow",
    "Columns",
    "Row",
    "check_writable",
    "columns",
    "decode",
    "is_table",
    "read_rows",
    "write_rows",
]
