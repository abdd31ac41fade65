"""JupyterLab's settings for the book. ``make lab`` and Binder's ``start`` load them."""

from pathlib import Path

config = get_config()  # type: ignore[name-defined]  # noqa: F821 (Jupyter defines it)
config.LabApp.default_url = "/lab/tree/start-here.ipynb"
config.LabApp.extra_labextensions_path = [str(Path(__file__).parent / "extensions")]
