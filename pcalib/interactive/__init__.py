"""Interactive figures, operated by mouse, touch or keyboard.

Each works in JupyterLab and on a static web page, with no kernel and no network. In
print, and where scripts do not run, it shows a picture of its first view.

`clouds`, `images` and `trade` compute the numbers, one script per figure in `static/`
draws them, `base.js` holds what the scripts share, and `display` assembles the HTML.
"""

from pcalib.interactive.clouds import best_fit_3d, correlation_cloud, turn_direction
from pcalib.interactive.display import MovingFigure
from pcalib.interactive.images import rebuild_images
from pcalib.interactive.trade import trade_explorer

__all__ = [
    "MovingFigure",
    "best_fit_3d",
    "correlation_cloud",
    "rebuild_images",
    "trade_explorer",
    "turn_direction",
]
