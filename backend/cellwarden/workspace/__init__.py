"""The DuckDB record, the media store and the audit chain. All SQL lives here."""
