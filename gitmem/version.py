"""The version of the package, and of the stored format that it writes."""

__version__ = "0.1.0"

FORMAT = 1
