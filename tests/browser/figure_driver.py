"""A page object that sends input to an interactive figure and reads its state."""

import re

import numpy as np

NUMBER = re.compile(r"-?\d+(?:\.\d+)?")


def parse_numbers(text):
    return np.array([float(x) for x in NUMBER.findall(text.replace("−", "-"))])


def assert_rounds_to(text, expected):
    """Each number in `text` is the expected one, to the last digit that it prints."""
    printed = NUMBER.findall(text.replace("−", "-"))
    assert len(printed) == np.size(expected), text
    for each, value in zip(printed, np.ravel(expected), strict=True):
        tolerance = 0.51 * 10.0 ** -len(each.partition(".")[2])
        assert abs(float(each) - value) <= tolerance, f"{text} is not {expected}"


class FigureDriver:
    """The figure with this title. Positions are pixels from a panel's top left."""

    def __init__(self, page, title, nth=0):
        self.page = page
        self.root = page.get_by_role("group", name=title, exact=True).nth(nth)
        self.panels = self.root.locator(".panels > svg")

    def get_control(self, role, name):
        return self.root.get_by_role(role, name=name).first

    def press(self, name):
        self.get_control("button", name).click()
        self.wait_until_idle()

    def wait_until_idle(self):
        self.root.and_(self.page.locator("[aria-busy=false]")).wait_for()

    def get_text(self, name):
        return " ".join(self.root.locator(f"[data-value={name}]").all_text_contents())

    def assert_value(self, name, expected):
        assert_rounds_to(self.get_text(name), expected)

    def get_path_points(self, selector, panel=0):
        """The corners of the paths that match, as rows of x and y."""
        paths = self.panels.nth(panel).locator(selector)
        d = " ".join(path.get_attribute("d") for path in paths.all())
        return parse_numbers(d.replace("h0", "")).reshape(-1, 2)

    def get_handle_position(self, panel=0):
        circle = self.panels.nth(panel).locator(".handle").first
        return np.array([float(circle.get_attribute(name)) for name in ("cx", "cy")])

    def get_center(self, panel=0):
        return self.get_path_points(".wash", panel).mean(axis=0)

    def to_viewport_coordinates(self, *points, panel=0):
        svg = self.panels.nth(panel)
        svg.evaluate("e => e.scrollIntoView({block: 'center', behavior: 'instant'})")
        box = svg.bounding_box()
        return [np.add(point, [box["x"], box["y"]]) for point in points]

    def drag(self, pointer, start, end, panel=0):
        """Drag by "mouse" or by "touch"."""
        if pointer == "touch":
            return self.touch((start, end), panel=panel)
        start, end = self.to_viewport_coordinates(start, end, panel=panel)
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=4)
        self.page.mouse.up()

    def tap(self, pointer, point, panel=0):
        (point,) = self.to_viewport_coordinates(point, panel=panel)
        (self.page.touchscreen.tap if pointer == "touch" else self.page.mouse.click)(
            *point
        )

    def touch(self, *strokes, panel=0):
        """Move a finger along each stroke, at once. Return how far the page scrolls."""
        strokes = [
            self.to_viewport_coordinates(*stroke, panel=panel) for stroke in strokes
        ]
        before = self.page.evaluate("scrollY")
        session = self.page.context.new_cdp_session(self.page)
        for t in np.linspace(0, 1, 7):
            positions = [start + t * (end - start) for start, end in strokes]
            points = [{"id": k, "x": x, "y": y} for k, (x, y) in enumerate(positions)]
            event = {"type": "touchMove" if t else "touchStart", "touchPoints": points}
            session.send("Input.dispatchTouchEvent", event)
            self.page.evaluate("new Promise(requestAnimationFrame)")
        session.send(
            "Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []}
        )
        self.page.evaluate("new Promise(requestAnimationFrame)")
        return self.page.evaluate("scrollY") - before

    def press_keys(self, *keys, panel=0):
        self.panels.nth(panel).focus()
        for key in keys:
            self.page.keyboard.press(key)
