"""Backups, regular maintenance, and CI for the memory repository."""
