"""Sharing a memory between hosts through any git remote."""
