"""Shows the figures: as a table with the worst gap first, and as a plot."""

from __future__ import annotations

from pathlib import Path

from .measure import Figures


def ratio(theirs: float | None, ours: float) -> float | None:
    return theirs / ours if theirs else None


def table(results: list[Figures], peak_multiply_adds: float) -> str:
    def cells(f: Figures) -> dict[str, float | None]:
        return {
            "margin": f.margin,
            "C++ ms": f.cpp * 1e3,
            "Python ms": f.python * 1e3,
            "command ms": f.command * 1e3,
            "MiB": f.memory,
            "x Arm": ratio(f.arm, f.cpp),
            "x its command": ratio(f.arm_command, f.command),
            "x its MiB": ratio(f.arm_memory, f.memory),
            "x LiteRT": ratio(f.litert, f.cpp),
            "x IREE": ratio(f.iree, f.cpp),
            "x copy": ratio(f.copy, f.cpp),
            "x BLAS": ratio(f.multiply_adds / peak_multiply_adds, f.cpp),
        }

    def show(value: float | None) -> str:
        return "-" if value is None else f"{value:.3g}" if value < 1000 else f"{value:.0f}"

    rows = {f.name: cells(f) for f in sorted(results, key=lambda f: (f.margin is None, f.margin))}
    columns = [c for c in cells(results[0]) if any(row[c] for row in rows.values())]
    width = max(map(len, rows))
    lines = [" " * width + "".join(f"  {c:>8}" for c in columns)]
    for name, row in rows.items():
        lines.append(
            name.ljust(width) + "".join(f"  {show(row[c]):>{max(len(c), 8)}}" for c in columns)
        )
    judged = [f.margin for f in results if f.margin is not None]
    return "\n".join(
        [
            *lines,
            "",
            "Ratios above 1 favour Assay, and a margin of 1 just meets the goal.",
            f"BLAS does {peak_multiply_adds / 1e9:.0f} billion fp32 multiply-adds a second here.",
            f"{sum(m >= 1 for m in judged)} of {len(judged)} meet their goals;"
            f" {len(results) - len(judged)} more have no time of Arm's to compare with.",
        ]
    )


def plot(results: list[Figures], path: Path) -> None:
    """Bars of how many times as fast as Arm's model Assay and LiteRT are."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    raced = [(f, f.arm) for f in results if f.arm]
    figure = Figure(figsize=(7, 0.9 + 0.42 * len(raced)), layout="constrained")
    axes = figure.subplots()
    sides = [("cpp", "Assay: exact, every check on", "#1f6fb2"), ("litert", "LiteRT", "#b0b7bf")]
    for side, (field, label, colour) in enumerate(sides):
        times = [(i, arm, getattr(f, field)) for i, (f, arm) in enumerate(raced)]
        places, speeds = zip(*[(i + 0.4 * side, arm / t) for i, arm, t in times if t] or [(0, 0)])
        bars = axes.barh(places, speeds, 0.38, label=label, color=colour)
        axes.bar_label(bars, fmt="%.0f", padding=3, fontsize=8)
    axes.set_yticks([i + 0.2 for i in range(len(raced))], [f.name for f, _ in raced])
    axes.invert_yaxis()
    axes.set_xlabel("Times as fast as Arm's reference model")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(frameon=False, loc="outside upper right", ncols=2)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "assay"}):
        figure.savefig(path, metadata={"Date": None, "Creator": None})
