"""The command line: it parses, calls `Memory`, and renders. No rules live here."""
