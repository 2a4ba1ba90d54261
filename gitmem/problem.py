"""One thing that is wrong with a file."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Problem:
    """Where a fault is and what it is. `line` and `field` are None when the whole file is meant."""

    path: str
    line: int | None
    field: str | None
    message: str

    def __post_init__(self) -> None:
        from gitmem.secret_scan import mask

        # Messages quote the offending value, which may itself be a secret.
        for name in ("path", "field", "message"):
            if text := getattr(self, name):
                object.__setattr__(self, name, mask(text))

    def __str__(self) -> str:
        place = self.path if self.line is None else f"{self.path}:{self.line}"
        return ": ".join(part for part in (place, self.field, self.message) if part)
