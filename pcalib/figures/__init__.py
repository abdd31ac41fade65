"""Figures for your own analyses. Each returns a Matplotlib figure.

A notebook shows the figure when the call is a cell's last line. Elsewhere, save it:
``figures.biplot(fit).savefig("biplot.png")``.
"""

from pcalib.figures.geometry import directions
from pcalib.figures.regression import component_against_predictor, cv_curve
from pcalib.figures.summary import biplot, correlation_circle, score_plot, scree
from pcalib.figures.uncertainty import weight_intervals

__all__ = [
    "biplot",
    "component_against_predictor",
    "correlation_circle",
    "cv_curve",
    "directions",
    "score_plot",
    "scree",
    "weight_intervals",
]
