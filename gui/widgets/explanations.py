"""Where the guide explains each result, and the link that leads there."""

from collections.abc import Callable

from PySide6.QtWidgets import QPushButton

from gui.widgets.layout import button
from gui.widgets.links import Links

# Each tab's own heading, and then those of its parts.
_RESULTS: dict[str, tuple[str, dict[str, str]]] = {
    "Selection": (
        "the-selection-tab",
        {
            "Markers": "the-selection-tab",
            "Sizes": "sizes",
            "Confidence": "confidence",
            "Measurement error": "measurement-error",
        },
    ),
    "Summary": ("the-summary-tab", {"Summary": "the-summary-tab"}),
    "Markers": ("the-markers-tab", {"Each marker": "the-markers-tab"}),
    "Compare": (
        "the-compare-tab",
        {
            "Consensus": "consensus",
            "Heat map": "heat-map",
            "Comparison": "comparison",
            "Univariable": "univariable",
            "Table 1": "table-1",
            "Marker values": "marker-values",
        },
    ),
    "Validation": (
        "the-validation-tab",
        {
            "Performance": "performance",
            "Comparators": "comparators",
            "Threshold": "threshold",
            "Risk groups": "risk-groups",
            "Proportional hazards": "proportional-hazards",
            "Classes": "classes-and-grades",
            "Categories": "classes-and-grades",
            "Proportional odds": "proportional-odds",
            "Subgroups": "subgroups",
            "Hold-out set": "hold-out-set-and-external-cohort",
            "External cohort": "hold-out-set-and-external-cohort",
            "Not tested": "hold-out-set-and-external-cohort",
            "All methods": "all-methods",
            "Stability": "stability",
        },
    ),
    "Model": (
        "the-model-tab",
        {
            "Effects": "effects",
            "Curves": "curves",
            "Points score": "points-score",
            "Nomogram": "nomogram",
            "Equation": "equation",
        },
    ),
    "Data": (
        "the-data-tab",
        {
            "Flow": "flow",
            "Variables": "variables",
            "Preprocessing": "preprocessing",
            "Data checks": "data-checks",
            "Settings": "settings",
        },
    ),
    "Report": ("the-report-tab", {"Table 1": "the-report-tab"}),
}
_PREDICTIONS = {
    "Predictions": "predictions",
    "Notes": "notes",
    "External validation": "external-validation",
    "Columns": "columns",
}
_SIMULATIONS = {
    "Summary": "summary",
    "As in the paper": "as-in-the-paper",
    "Markers": "markers",
    "All measures": "all-measures",
    "Settings": "settings",
}


def of_results(tab: str, part: str = "") -> str:
    """The tab's own while it has no part in view."""
    whole, parts = _RESULTS[tab]
    return f"guide/results.md#{parts.get(part, whole)}"


def of_predictions(tab: str) -> str:
    return f"guide/new-subjects.md#{_PREDICTIONS.get(tab, '')}"


def of_simulation(tab: str) -> str:
    return f"guide/planning.md#{_SIMULATIONS.get(tab, '')}"


def explaining_link(links: Links, explanation: Callable[[], str]) -> QPushButton:
    advice = "Opens the guide at the result that is in view. F1 does the same."
    return button("How to read this", lambda: links.explain.emit(explanation()), "link", advice)
