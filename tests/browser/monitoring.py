"""Viewport sizes, and a recorder of a page's errors."""

LAPTOP = {"width": 1280, "height": 900}
PHONE = {"width": 390, "height": 800}


def record_errors(page, site_url):
    """Return a list that collects script errors and blocked external requests."""
    errors = []

    def abort_request(route):
        errors.append(f"external request: {route.request.url}")
        route.abort()

    page.route(lambda url: not url.startswith(f"{site_url}/"), abort_request)
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.on("console", lambda log: log.type == "error" and errors.append(log.text))
    return errors
