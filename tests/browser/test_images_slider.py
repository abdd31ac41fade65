"""Operate the slider of `rebuild_images`, and compare the drawn pixels with an SVD."""

from pathlib import Path

import numpy as np
import pytest
from figure_driver import FigureDriver

from booktools.browser import open_page
from pcalib import interactive, read_table

ROOT = Path(__file__).parents[2]
DIGITS = read_table(ROOT / "data/digits.csv").drop(columns="digit").to_numpy()
TITLE = "Images rebuilt from their components"
# For each panel and image: the opacity drawn at the centre of each pixel, row by row.
READ_PIXELS = """(root, [style, height, width]) =>
  [...root.querySelectorAll(`.wash + .${style}`)].map((first) => {
    const box = first.previousSibling.getBBox();
    const paths = [];
    for (let path = first; path?.matches(`.${style}`); path = path.nextSibling)
      paths.push(path);
    return Array.from({ length: height * width }, (_, index) => {
      const x = box.x + (((index % width) + 0.5) * box.width) / width;
      const y = box.y + ((Math.floor(index / width) + 0.5) * box.height) / height;
      const path = paths.find((each) => each.isPointInFill(new DOMPoint(x, y)));
      return path ? Number(getComputedStyle(path).opacity) : 0;
    });
  })"""


@pytest.fixture
def page(browser):
    """A phone-sized page. A script error fails the test."""
    page = browser.new_page(viewport={"width": 390, "height": 800}, has_touch=True)
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    page.close()
    assert not errors


def show_images(page, images=DIGITS, shape=(8, 8), theme="light"):
    html = interactive.rebuild_images(images, shape)._repr_html_()
    page.set_content(f'<!doctype html><html data-theme="{theme}"><body>{html}')
    return FigureDriver(page, TITLE)


def read_pixels(figure, style, shape=(8, 8)):
    return np.array(figure.root.evaluate(READ_PIXELS, [style, *shape]))


def assert_shows_approximation(figure, component_count):
    mean = DIGITS.mean(axis=0)
    U, d, Vt = np.linalg.svd(DIGITS - mean, full_matrices=False)
    kept = slice(component_count)
    expected = (mean + U[:10, kept] * d[kept] @ Vt[kept]).clip(0, 16)
    # Shades are whole numbers, and the stored loadings are rounded.
    np.testing.assert_allclose(16 * read_pixels(figure, "rebuilt"), expected, atol=0.51)
    np.testing.assert_array_equal(16 * read_pixels(figure, "original"), DIGITS[:10])
    figure.assert_value("explained", 100 * (d[kept] ** 2).sum() / (d**2).sum())


def test_keyboard_sets_the_component_count(page):
    figure = show_images(page)
    assert_shows_approximation(figure, 10)
    page.keyboard.press("Tab")
    for key, count in [("ArrowLeft", 9), ("Home", 0), ("ArrowRight", 1), ("End", 64)]:
        page.keyboard.press(key)
        assert_shows_approximation(figure, count)


@pytest.mark.parametrize("action", ["click", "tap"])
def test_pointer_sets_the_component_count(page, action):
    figure = show_images(page)
    getattr(figure.get_control("slider", "Components"), action)()
    assert_shows_approximation(figure, 32)


def test_rectangular_images_with_negative_pixels_are_drawn_row_by_row(page):
    images = np.array([[-1, 1, 1, 0, 0, -1], [0, 0, 1, 1, -1, -1], [1, 0, 0, 0, 0, 1]])
    figure = show_images(page, images, (2, 3))
    for style in ("original", "rebuilt"):
        np.testing.assert_array_equal(
            2 * read_pixels(figure, style, (2, 3)), images + 1
        )


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_figure_is_accessible_and_fits_a_phone(page, theme):
    show_images(page, theme=theme)
    page.add_script_tag(path=ROOT / "node_modules/axe-core/axe.min.js")
    assert page.evaluate("axe.run('.pcalib-figure')")["violations"] == []
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_slider_works_on_the_built_page(page, site_url):
    open_page(page, f"{site_url}/chapters/first-look.html")
    figure = FigureDriver(page, TITLE)
    figure.get_control("slider", "Components").press("ArrowRight")
    assert_shows_approximation(figure, 11)
