"""The rules: the one write path, reading, history and upkeep."""
