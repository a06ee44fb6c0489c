def share(part: int, whole: int) -> float | None:
    """From 0 to 1. A share of nothing is not measured."""
    return round(part / whole, 4) if whole else None
