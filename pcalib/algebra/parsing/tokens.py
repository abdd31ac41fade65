"""Split LaTeX or plain text into tokens, so that both spellings share one grammar."""

import re
import unicodedata
from collections.abc import Iterator, Mapping

from lark import Token

MAX_LENGTH = 5000
MAX_DEPTH = 30

GREEK = """alpha beta gamma delta epsilon varepsilon zeta eta theta iota kappa lambda mu
nu xi pi rho sigma tau phi varphi chi psi omega ell Gamma Delta Theta Lambda Xi Pi Sigma
Phi Psi Omega""".split()  # noqa: SIM905
FUNCTIONS = {
    name: name
    for name in """tr diag det inv norm norm2 abs sqrt exp log sin cos tan Var Cov
    Corr""".split()  # noqa: SIM905
} | {"trace": "tr", "ln": "log", "var": "Var", "cov": "Cov", "corr": "Corr"}
ONES = r"\mathbf{1}"

_END = r"(?![a-zA-Z])"
_BRACED = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
_DOTS = r"(?:\\[lc]?dots|\.\.\.|…)"
_LETTER = r"(?:\\[a-zA-Z]+|[a-zA-Z])"
# (token type, pattern, value). The first match wins; no value keeps the matched text.
_RULES = [
    ("SKIP", r"(?m:^[ \t]*%.*)|\n|[^\S\n]+|\$|~|\\[,;:! ]|\{\}", None),
    ("SKIP", rf"\\(?:q?quad|left|right|[bB]igg?[lr]?|displaystyle|limits){_END}", None),
    ("SKIP", r"\\(?:begin|end)\{(?:aligned|gathered|split)\}", None),
    ("SKIP", r"&&\s*(?:\{\\small|\(?\\text)(?:(?!\\\\|\\end\{aligned)[\s\S])*", None),
    ("NEWLINE", r"\\\\(?:\[-?[\d.]+\w\w\])?", None),
    ("ALIGN", r"&", None),
    ("BEGIN", r"\\begin\{[pb]matrix\}", None),
    ("END", r"\\end\{[pb]matrix\}", None),
    ("FOR", r"\\text\{\s*for(?: all| each| every)?\s*\}|\\forall", "for"),
    ("FOR", r"\bfor\b(?: (?:all|each|every)\b)?", "for"),
    ("COMMA", r"\\text\{\s*and\s*\}|\band\b", ","),
    ("FUNCTION", r"\\mathbb\s*(?:\{E\}|E)|𝔼|\\mathrm\{E\}", "E"),
    ("FUNCTION", r"sample_cov", None),
    ("WORD", r"\\(?:operatorname|mathrm)\{[a-zA-Z]+\}", None),
    ("TEXT", rf"\\text{_BRACED}", None),
    ("NAME", r"\\mathbf\s*(?:\{1\}|1)|𝟏|\bones?(?![a-zA-Z])", ONES),
    ("NAME", "ȳ", r"\bar y"),
    ("ACCENT", rf"\\(?:bar|hat|tilde)\s*(?:\{{\s*{_LETTER}\s*\}}|{_LETTER})", None),
    ("STAR", r"\^\*|\^\{\*\}", "^*"),
    ("TRANSPOSE", rf"\^\s*(?:\{{\s*(?:\\top|T)\s*\}}|\\top{_END}|T)|\.T|ᵀ", "T"),
    ("PRIME", r"['′’]", "'"),
    ("UNICODE_SCRIPT", r"[⁻⁰¹²³⁴-⁹]+|[₀-₉]+", None),
    ("_POWER", r"\^|\*\*", None),
    ("_SUBSCRIPT", r"_", None),
    ("RANGE", rf",\s*{_DOTS}\s*,|\.\.(?!\.)", None),
    ("DOTS", _DOTS, None),
    ("NUMBER", r"(?:\d+(?:\{,\}\d{3})*(?:\.\d+)?|\.\d+)(?:e[-+]?\d{1,3})?", None),
    ("PERCENT", r"\\?%", None),
    ("RELATION", rf"<=|≤|\\leq?{_END}", "<="),
    ("RELATION", rf">=|≥|\\geq?{_END}", ">="),
    ("RELATION", rf"!=|≠|\\neq?{_END}", "!="),
    ("RELATION", r"≈|\\approx", "≈"),
    ("RELATION", r"==?", "="),
    ("RELATION", r"[<>]", None),
    ("SIGN", r"\+", None),
    ("SIGN", r"[-−–]", "-"),
    ("TIMES", rf"%\*%|[*@·×]|\\(?:cdot|times){_END}", None),
    ("SLASH", r"/", None),
    ("OPEN", r"[(\[]", None),
    ("CLOSE", r"[)\]]", None),
    ("_LBRACE", r"\{", None),
    ("_RBRACE", r"\}", None),
    ("NORM_OPEN", r"\\lVert", None),
    ("NORM_CLOSE", r"\\rVert", None),
    ("ABS_OPEN", r"\\lvert", None),
    ("ABS_CLOSE", r"\\rvert", None),
    ("NORM", r"\\\||‖|\|\|", None),
    ("ABS", r"\|", None),
    ("FRAC", r"\\[dt]?frac", None),
    ("ROOT", r"\\sqrt|√", None),
    ("UNDERBRACE", r"\\underbrace", None),
    ("PARTIAL", r"\\partial|∂", None),
    ("OPERATOR", rf"\\?sum{_END}|∑", "sum"),
    ("OPERATOR", rf"\\?prod{_END}|∏", "prod"),
    ("OPERATOR", rf"\\?nabla{_END}|grad{_END}|∇", "nabla"),
    ("COMMA", r"[,;]", ","),
    ("COLON", r":", None),
    ("PERIOD", r"\.", None),
    ("WORD", r"\\[a-zA-Z]+", None),
    ("LETTERS", r"[a-zA-Z]+(?:(?<=norm)2)?", None),
    ("UNICODE_GREEK", r"[Α-ω]", None),
]
_PATTERNS = [(kind, re.compile(pattern), value) for kind, pattern, value in _RULES]
RELATION = re.compile("|".join(x for kind, x, _ in _RULES if kind == "RELATION"))
OPENING = {"OPEN", "_LBRACE", "NORM_OPEN", "ABS_OPEN", "BEGIN"}
CLOSING = {"CLOSE", "_RBRACE", "NORM_CLOSE", "ABS_CLOSE", "END"}
_BEFORE_OPERAND = OPENING | {"SIGN", "TIMES", "SLASH"}


class ParseError(ValueError):
    """Text that is not a formula. `position` indexes `text`, counting from 0."""

    def __init__(self, cause: str, text: str, position: int) -> None:
        self.cause, self.text, self.position = cause, text, position
        excerpt = " ".join(text[position : position + 20].split())
        location = f'character {position + 1}, "{excerpt}"' if excerpt else "the end"
        super().__init__(f"{cause} (at {location})")


def tokenize(text: str, words: Mapping[str, str] | None = None) -> list[Token]:
    r"""Return the tokens of `text`. `words` maps multi-letter spellings to names.

    >>> [str(token) for token in tokenize("X^TCY mu", {"mu": r"\mu"})]
    ['X', 'T', 'C', 'Y', '\\mu']
    """
    if len(text) > MAX_LENGTH:
        raise ParseError(f"The limit is {MAX_LENGTH} characters.", text, MAX_LENGTH)
    tokens: list[Token] = []
    stack: list[Token] = []
    position = 0
    while position < len(text):
        kind, match, value = _match_rule(text, position)
        position = match.end()
        previous = [token.type for token in tokens[-2:]]
        if kind in ("NORM", "ABS"):
            if match[0] == "||" and stack and stack[-1].type == "ABS_OPEN":
                kind, position = "ABS", position - 1  # |a||b| is two absolute values.
            is_open = bool(stack) and stack[-1].type == f"{kind}_OPEN"
            closes = is_open and previous[-1] not in _BEFORE_OPERAND
            kind += "_CLOSE" if closes else "_OPEN"
        elif kind == "NUMBER" and "FRAC" in previous and previous[-1] != "_LBRACE":
            value, position = (
                value[0],
                match.start() + 1,
            )  # \frac12 takes single digits.
        elif kind == "STAR" and previous[-1:] == ["NAME"]:
            tokens[-1] = tokens[-1].update(value=tokens[-1] + value)
            continue
        is_label = previous[-1:] == ["_SUBSCRIPT"] or previous == [
            "_SUBSCRIPT",
            "_LBRACE",
        ]
        if is_label and value.startswith((r"\text", r"\mathrm")):
            kind = "NAME"
        elif (
            kind == "NUMBER" and "{" not in stack and _ends_name(tokens, match.start())
        ):
            tokens.append(Token("_SUBSCRIPT", "_", match.start()))  # x1 means x_1.
        for new_kind, new_value, offset in _expand(kind, value, words or {}):
            start = match.start() + offset
            if new_kind == "UNKNOWN":
                raise ParseError(f"{new_value} is not supported.", text, start)
            end = start + len(new_value) if kind == "LETTERS" else position
            tokens.append(Token(new_kind, new_value, start, end_pos=min(end, position)))
            _track_brackets(stack, tokens[-1], text)
    if stack:
        raise ParseError(
            "This bracket is never closed.", text, stack[-1].start_pos or 0
        )
    return tokens


def _match_rule(text: str, position: int) -> tuple[str, re.Match[str], str]:
    for kind, pattern, value in _PATTERNS:
        if match := pattern.match(text, position):
            return kind, match, value or match[0]
    raise ParseError(
        f"The character {text[position]!r} has no meaning.", text, position
    )


def _ends_name(tokens: list[Token], position: int) -> bool:
    if not tokens or tokens[-1].type != "NAME" or tokens[-1].end_pos != position:
        return False
    return len(tokens) < 2 or tokens[-2].type not in ("_SUBSCRIPT", "_POWER", "FRAC")


def _expand(
    kind: str, value: str, words: Mapping[str, str]
) -> Iterator[tuple[str, str, int]]:
    """Yield the (type, value, offset) of each token in one match."""
    if kind == "LETTERS":
        yield from _split_letters(value, words)
    elif kind == "WORD":
        word = re.findall("[a-zA-Z]+", value)[-1]
        if word in FUNCTIONS:
            yield "FUNCTION", FUNCTIONS[word], 0
        else:
            yield "NAME" if word in GREEK else "UNKNOWN", value, 0
    elif kind == "ACCENT":
        yield "NAME", " ".join(re.findall(_LETTER, value)), 0
    elif kind == "UNICODE_GREEK":
        word = unicodedata.name(value, "?").split()[-1].replace("LAMDA", "LAMBDA")
        yield "NAME", "\\" + (word.title() if value.isupper() else word.lower()), 0
    elif kind == "UNICODE_SCRIPT":
        yield "_SUBSCRIPT" if value[0] >= "₀" else "_POWER", value, 0
        if value[0] == "⁻":
            yield "SIGN", "-", 0
        if digits := unicodedata.normalize("NFKC", value.replace("⁻", "")):
            yield "NUMBER", digits, 0
    elif kind != "SKIP":
        yield kind, value, 0


def _split_letters(
    letters: str, words: Mapping[str, str]
) -> Iterator[tuple[str, str, int]]:
    """Take the longest declared word or function name, or else a single letter."""
    if letters in GREEK and letters not in words and len(letters) > 2:
        yield "NAME", "\\" + letters, 0  # The error then names the undeclared symbol.
        return
    offset = 0
    while offset < len(letters):
        rest = letters[offset:]
        known = [word for word in (*words, *FUNCTIONS) if rest.startswith(word)]
        word = max(known, key=len, default=rest[0])
        if word in FUNCTIONS and word not in words:
            yield "FUNCTION", FUNCTIONS[word], offset
        else:
            yield "NAME", words.get(word, word), offset
        offset += len(word)


def _track_brackets(stack: list[Token], token: Token, text: str) -> None:
    position = token.start_pos or 0
    if token.type in OPENING:
        stack.append(token)
        if len(stack) > MAX_DEPTH:
            raise ParseError(
                f"Brackets nest more than {MAX_DEPTH} deep.", text, position
            )
    elif token.type in CLOSING and (not stack or stack.pop() + token in ("(]", "[)")):
        raise ParseError("This bracket has no opening partner.", text, position)
