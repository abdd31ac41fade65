"""Alternative English names of countries, for the trade explorer's search."""

# Each string lists the names of one country. Any of them may be the name in the data.
_SYNONYMS = (
    "Bosnia-Herz.|Bosnia and Herzegovina|Bosnia Herzegovina",
    "Brunei|Brunei Darussalam",
    "Cabo Verde|Cape Verde",
    "Czechia|Czech Republic|Czech Rep.",
    "Côte d'Ivoire|Cote d'Ivoire|Ivory Coast",
    "Eswatini|Swaziland",
    "Fr. Polynesia|French Polynesia",
    "Macao|Macau",
    "Moldova|Republic of Moldova|Rep. of Moldova",
    "Myanmar|Burma",
    "N. Macedonia|North Macedonia|TFYR of Macedonia",
    "Netherlands|Holland",
    "Papua N.G.|Papua New Guinea",
    "Russia|Russian Federation",
    "Serbia-Mont.|Serbia and Montenegro",
    "South Korea|Republic of Korea|Rep. of Korea",
    "St Lucia|St. Lucia|Saint Lucia",
    "St Vincent|St. Vincent|Saint Vincent and the Grenadines",
    "Trinidad|Trinidad and Tobago",
    "Türkiye|Turkiye|Turkey",
    "UAE|United Arab Emirates",
    "UK|United Kingdom|Great Britain",
    "USA|US|U.S.A.|United States|United States of America",
    "Viet Nam|Vietnam",
)
_NAMES = {
    name.casefold(): synonyms.split("|")
    for synonyms in _SYNONYMS
    for name in synonyms.split("|")
}


def get_aliases(name: str) -> list[str]:
    """Return the other names of the country `name`, or [] if none is known."""
    return [alias for alias in _NAMES.get(name.casefold(), []) if alias != name]
