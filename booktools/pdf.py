"""Print the built site as one PDF: ``python -m booktools.pdf``."""

from html import escape
from io import BytesIO
from pathlib import Path
from urllib.parse import urlsplit

import yaml
from bs4 import BeautifulSoup, Tag
from pypdf import PdfReader

from booktools import browser, pages

ROOT = Path(__file__).parents[1]
FOOTER_TEMPLATE = (
    '<div class="pageNumber" style="width: 100%; font: 8pt sans-serif; '
    'text-align: center"></div>'
)
WAIT_FOR_TYPESETTING = """async () => {
  await window.pageTypeset;
  document.body.getBoundingClientRect();  // a layout starts the font requests
  await document.fonts.ready;
}"""
# A PDF has no scrollbars, so an element wider than its parent is scaled down.
SHRINK_WIDE_CONTENT = """() => {
  const wide = [...document.querySelectorAll("div.math mjx-math, article table")].map(
    (node) => [node, node.parentElement.clientWidth / node.offsetWidth]);
  for (const [node, ratio] of wide) if (ratio < 1) node.style.zoom = 0.98 * ratio;
}"""
SET_PAGE_NUMBERS = """(numbers) => {
  for (const link of document.querySelectorAll("nav a")) {
    link.dataset.page = numbers[link.getAttribute("href").slice(1)];
  }
}"""
FORM_PAGE = "chapters/derivation"  # an interactive form, of no use on paper


def parse_page(site: Path, name: str) -> BeautifulSoup:
    """Parse one page of the built site."""
    return BeautifulSoup(
        (site / "chapters" / f"{name}.html").read_bytes(), "html.parser"
    )


def extract_article(soup: BeautifulSoup, name: str, names: list[str]) -> Tag:
    """Return a page's content, folds open, with ids and links unique in the book."""
    content = soup.select("article.bd-article")[0]
    for element in content.select(
        ".headerlink, .workbook-link, .toctree-wrapper, script, .pcalib-live, "
        ".answer-fields, .answer-progress"
    ):
        element.decompose()
    for body in content.select(".check-mark > .container"):
        # Only the label is printed. It takes over the ids to which the ledger links.
        anchors = [x["id"] for x in (body, *body.select("span[id]")) if x.get("id")]
        label = body.find_previous_sibling("summary") or body
        label.extend([soup.new_tag("span", id=str(anchor)) for anchor in anchors])
        body.decompose()
    for fold in content.select("details"):
        fold["open"] = ""
    for node in content.select("[id]"):
        node["id"] = f"{name}--{node['id']}"
    for link in content.select("a[href]"):
        url = urlsplit(str(link["href"]))
        target = Path(url.path).stem or name
        if url.scheme:
            continue
        if target in names:
            link["href"] = f"#{target}--{url.fragment}".removesuffix("--")
        else:
            del link["href"]
    content["id"] = name
    return content


def join_pages(root: Path) -> str:
    """Join the pages behind a title and contents. Workbooks only repeat questions."""
    site = root / "_build" / "html"
    parts = {
        caption: [
            Path(page).name
            for page in part
            if not pages.is_workbook(page) and page != FORM_PAGE
        ]
        for caption, part in pages.parts(root).items()
    }
    names = ["index", *(name for part in parts.values() for name in part)]
    soups = {name: parse_page(site, name) for name in names}
    articles = {name: extract_article(soups[name], name, names) for name in names}
    contents = ""
    for caption, part in parts.items():
        contents += f"<p>{escape(caption)}</p>"
        for name in part:
            heading = articles[name].select("h1")[0].decode_contents()
            contents += f'<a href="#{name}"><span>{heading}</span></a>'
    config = yaml.safe_load((root / "_config.yml").read_bytes())
    title = escape(config["title"])
    assets = [
        *soups["index"].select('head :is([rel=stylesheet], script[src*="/math.js"])'),
        *(style for soup in soups.values() for style in soup.select(".math-styles")),
    ]
    return (
        '<!doctype html><html lang="en" data-theme="light"><meta charset="utf-8">'
        f"<title>{title}</title>{''.join(map(str, assets))}"
        '<link rel="stylesheet" href="../_static/pdf.css"><body class="bd-content">'
        f"<header><h1>{title}</h1><p>{config['html']['extra_footer']}</p></header>"
        f"<nav>{contents}</nav>{''.join(map(str, articles.values()))}"
    )


def print_book(root: Path) -> bytes:
    """Return the PDF. A first pass finds the page numbers for the contents."""
    html = join_pages(root)
    with (
        browser.serve_directory(root / "_build" / "html") as url,
        browser.launch_chromium() as chromium,
    ):
        page = chromium.new_page()
        page.set_default_timeout(0)
        page.emulate_media(media="print")
        book_url = f"{url}/chapters/whole-book.html"
        page.route(book_url, lambda r: r.fulfill(body=html, content_type="text/html"))
        page.goto(book_url)
        page.evaluate(WAIT_FOR_TYPESETTING)
        page.evaluate(SHRINK_WIDE_CONTENT)

        def render_pdf() -> bytes:
            return page.pdf(
                prefer_css_page_size=True,
                print_background=True,
                outline=True,
                tagged=True,
                display_header_footer=True,
                header_template="<span></span>",
                footer_template=FOOTER_TEMPLATE,
            )

        draft = PdfReader(BytesIO(render_pdf()))
        numbers = {
            name.lstrip("/"): (draft.get_destination_page_number(destination) or 0) + 1
            for name, destination in draft.named_destinations.items()
        }
        page.evaluate(SET_PAGE_NUMBERS, numbers)
        return render_pdf()


if __name__ == "__main__":
    output = ROOT / "_build" / "book.pdf"
    output.write_bytes(print_book(ROOT))
    print(f"The PDF is at {output}")
