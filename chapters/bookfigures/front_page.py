"""Redraw the front page's figure: ``python chapters/bookfigures/front_page.py``."""

from pathlib import Path

from pcalib import figures, pca, read_table

CHAPTERS = Path(__file__).parents[1]

if __name__ == "__main__":
    wines = read_table(CHAPTERS.parent / "data/wine.csv")
    fit = pca(wines.drop(columns="cultivar"), scale=True)
    figure = figures.score_plot(fit, groups=wines["cultivar"])
    figure.savefig(CHAPTERS / "wines.png", dpi=150)
