"""Numbers as they read in a sentence."""

from cellwarden.items import KO, OK


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def duration(seconds: float) -> str:
    if seconds < 1:
        return f"{seconds * 1000:.0f} ms"
    if seconds < 100:
        return f"{seconds:.{1 if seconds < 10 else 0}f} s"
    if seconds < 6000:
        return f"{seconds / 60:.{1 if seconds < 600 else 0}f} minutes"
    return f"{seconds / 3600:,.1f} hours"


def percent(share: float) -> str:
    """Never rounds to 0% or 100% what is not exactly that."""
    if 0 < share < 0.001:
        return "under 0.1%"
    return "over 99.9%" if 0.999 < share < 1 else f"{share * 100:.1f}".removesuffix(".0") + "%"


def per_hour(rate: float) -> str:
    return f"{rate:,.0f}" if rate >= 100 else f"{rate:.2g}"


def label_name(label: str | None, channel: str = "cell") -> str:
    """Only in a cell does `ko` stand for a person."""
    ko = "Ko (person)" if channel == "cell" else "Ko (unsafe)"
    return {OK: "Ok", KO: ko, None: "Not labelled"}.get(label, label or "")
