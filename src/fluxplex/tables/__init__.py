"""Users' delimited text, spreadsheets and Parquet, read into cells."""
