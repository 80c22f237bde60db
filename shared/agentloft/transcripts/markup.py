"""Markdown, code and diffs as a tree of a few known tags. HTML stays text, and an image becomes a link.

The libraries are imported on first use: a parser whose transcripts nobody reads should not hold them.
"""

from __future__ import annotations

import functools
import re
from typing import TYPE_CHECKING, Any

from agentloft.core.transcripts import Node

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token
    from pygments.lexer import Lexer

# Lexers are regular expressions, and some take very long over a long line.
LONGEST_HIGHLIGHTED = 20_000
LONGEST_HIGHLIGHTED_LINE = 400
LONGEST_MARKDOWN = 64_000
DEEPEST_NESTING = 20
SAFE_LINK = re.compile(r"https?://|mailto:", re.IGNORECASE)
# Only ASCII, since Chinese puts no space after an address, and without the punctuation that ends a sentence.
BARE_ADDRESS = re.compile(r"(\bhttps?://[\w.~:/?#@!$&*+,;=%-]*[\w/=])", re.ASCII)
# Pygments' kinds of token, the narrowest first, and the class that the page colours each by.
TOKEN_CLASSES = {
    "Token.Comment": "comment",
    "Token.Keyword": "keyword",
    "Token.Operator.Word": "keyword",
    "Token.Literal.String": "string",
    "Token.Literal.Number": "number",
    "Token.Name.Function": "name",
    "Token.Name.Class": "name",
    "Token.Name.Builtin": "name",
    "Token.Name.Decorator": "name",
    "Token.Name.Tag": "name",
    "Token.Generic.Inserted": "added",
    "Token.Generic.Deleted": "removed",
}
DIFF_CLASSES = {"+": "added", "-": "removed", "@": "gap"}


def markdown_tree(text: str) -> list[Node]:
    if len(text) > LONGEST_MARKDOWN:
        return [["p", {"class": "verbatim"}, text]]
    return _tree(_markdown().parse(text))


def markdown_with_source(text: str, start: int, end: int) -> list[Node]:
    """The lines from `start` to `end` are also shown as they were written, below the block that holds them."""
    first, last = text.count("\n", 0, start), text.count("\n", 0, end)
    source: Node = ["pre", {"class": "source"}, "\n".join(text.split("\n")[first : last + 1])]
    tokens = _markdown().parse(text)
    later = (index for index, token in enumerate(tokens) if token.level == 0 and token.map and token.map[0] > last)
    split = next(later, len(tokens))
    return [*_tree(tokens[:split]), source, *_tree(tokens[split:])]


def code_tree(code: str, language: str) -> list[Node]:
    too_long = len(code) > LONGEST_HIGHLIGHTED or max(map(len, code.split("\n"))) > LONGEST_HIGHLIGHTED_LINE
    lexer = _lexer(language.lower()) if language and not too_long else None
    if lexer is None:
        return [code]
    runs: list[list[str]] = []
    # Some lexers skip a last line that has no newline.
    for token, text in lexer.get_tokens(f"{code}\n"):
        name = _token_class(token)
        if runs and runs[-1][0] == name:
            runs[-1][1] += text
        else:
            runs.append([name, text])
    if "".join(text for _, text in runs) != f"{code}\n":
        return [code]
    runs[-1][1] = runs[-1][1].removesuffix("\n")
    return [["span", {"class": name}, text] if name else text for name, text in runs if text]


def diff_tree(diff: str) -> list[Node]:
    return [["span", {"class": DIFF_CLASSES.get(line[:1], "kept")}, f"{line}\n"] for line in diff.split("\n")]


def _tree(tokens: list[Token]) -> list[Node]:
    root: list[Node] = []
    open_nodes: list[list[Any]] = [root]
    for token in tokens:
        if token.hidden:  # the paragraphs of a tight list
            continue
        if token.nesting > 0 and len(open_nodes) > DEEPEST_NESTING:
            open_nodes.append(open_nodes[-1])
        elif token.nesting > 0:
            open_nodes[-1].append(node := _opened(token))
            open_nodes.append(node)
        elif token.nesting < 0:
            open_nodes.pop()
        elif token.type == "text" and not any(node[0] in ("a", "span") for node in open_nodes[1:]):
            open_nodes[-1] += _with_links(token.content)
        else:
            open_nodes[-1] += _leaf(token)
    return root


def _opened(token: Token) -> list[Any]:
    if token.tag == "a":
        return _link(str(token.attrs["href"]))
    if "start" in token.attrs:
        return [token.tag, {"start": str(token.attrs["start"])}]
    alignment = str(token.attrs.get("style", "")).removeprefix("text-align:")
    return [token.tag, {"class": alignment} if alignment else {}]


def _leaf(token: Token) -> list[Node]:
    match token.type:
        case "inline":
            return _tree(token.children or [])
        case "fence" | "code_block":
            language = "".join(token.info.split()[:1])
            return [["pre", {}, *code_tree(token.content.removesuffix("\n"), language)]]
        case "code_inline":
            return [["code", {}, token.content]]
        case "softbreak" | "hardbreak":
            return [["br", {}]]
        case "hr":
            return [["hr", {}]]
        case "image":
            return [[*_link(str(token.attrs["src"])), f"[image: {token.content}]" if token.content else "[image]"]]
    return [token.content] if token.content else []


def _with_links(text: str) -> list[Node]:
    pieces = enumerate(BARE_ADDRESS.split(text))
    return [[*_link(piece), piece] if index % 2 else piece for index, piece in pieces if piece]


def _link(address: str) -> list[Any]:
    """Agents also link to files, which a page cannot open; those show their target on hover."""
    return ["a", {"href": address}] if SAFE_LINK.match(address) else ["span", {"class": "target", "title": address}]


@functools.cache
def _markdown() -> MarkdownIt:
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])


@functools.lru_cache(maxsize=64)
def _lexer(language: str) -> Lexer | None:
    from pygments.lexers import get_lexer_by_name

    # For a name that it does not know, Pygments would search every installed package.
    return get_lexer_by_name(language, stripnl=False, ensurenl=False) if language in _languages() else None


@functools.cache
def _languages() -> frozenset[str]:
    from pygments.lexers import get_all_lexers

    return frozenset(alias for _, aliases, _, _ in get_all_lexers(plugins=False) for alias in aliases)


@functools.cache
def _token_class(token: object) -> str:
    return next((name for kind, name in TOKEN_CLASSES.items() if str(token).startswith(kind)), "")
