"""The SQLite cache. It follows main by diff, and holds nothing that git cannot give again."""
