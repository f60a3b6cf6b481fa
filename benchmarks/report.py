"""Benchmark results, and their format as the rows of one Markdown table."""

from dataclasses import dataclass

TABLE_HEADER = "| Case | Measured | Reference | Goal | Status |\n| --- | --- | --- | --- | --- |"


@dataclass(frozen=True)
class Goal:
    condition: str  # worded exactly as `is_met` was computed
    is_met: bool


@dataclass(frozen=True)
class Result:
    case: str
    measured: str
    goal: Goal | None = None
    reference: str | None = None


def compare_durations(
    case: str, seconds: float, reference_seconds: float, reference_name: str, min_speedup: float
) -> Result:
    """Return a result whose goal is `reference_seconds / seconds >= min_speedup`."""
    speedup = reference_seconds / seconds
    return Result(
        case,
        measured=f"{format_duration(seconds)}, speed-up {speedup:.{2 if speedup < 5 else 1}f}×",
        goal=Goal(f"speed-up ≥ {min_speedup:g}×", speedup >= min_speedup),
        reference=f"{format_duration(reference_seconds)}, {reference_name}",
    )


def compare_duration_ratio(
    case: str, seconds: float, reference_seconds: float, reference_name: str, max_ratio: float
) -> Result:
    """Return a result whose goal is `seconds / reference_seconds <= max_ratio`."""
    ratio = seconds / reference_seconds
    return Result(
        case,
        measured=f"{format_duration(seconds)}, {ratio:.2f}× the reference",
        goal=Goal(f"≤ {max_ratio:g}× the reference", ratio <= max_ratio),
        reference=f"{format_duration(reference_seconds)}, {reference_name}",
    )


def format_row(section_name: str, result: Result) -> str:
    condition = status = "–"
    if result.goal:
        condition = result.goal.condition
        status = "met" if result.goal.is_met else "**missed**"
    case = f"`{section_name}`: {result.case}"
    cells = [case, result.measured, result.reference or "–", condition, status]
    return f"| {' | '.join(cell.replace('|', r'\|') for cell in cells)} |"


def format_duration(seconds: float) -> str:
    return f"{seconds * 1000:,.0f} ms"


def format_gigabytes(*byte_counts: int) -> str:
    return f"{', '.join(f'{byte_count / 1e9:.2f}' for byte_count in byte_counts)} GB"


def format_megabytes(byte_count: int) -> str:
    return f"{byte_count / 1e6:.2f} MB"
