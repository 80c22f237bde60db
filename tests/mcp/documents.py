"""Config files as people write them, made up by Hypothesis."""

import json
import tomllib

from hypothesis import assume
from hypothesis import strategies as st

NOTE = "mind this"
TRICKY = ["}", ",", "// no comment", "/* nor this */", "# nor this", '"', "'", "\\", "[mcp_servers.agentloft]", "é😀"]

words = st.sampled_from(TRICKY) | st.text(max_size=6)
names = st.sampled_from(["a", "other", "$schema", "with space", "agentloft2", "a.b", "é", "="])
scalars = st.booleans() | st.integers(-(10**9), 10**9) | st.floats(allow_nan=False, allow_infinity=False) | words
values = st.recursive(
    scalars, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(names, inner, max_size=2), max_leaves=4
)
variables = st.dictionaries(st.sampled_from(["A", "B", "a b"]), words, min_size=1)
entries = st.fixed_dictionaries({"command": words, "args": st.lists(words, max_size=2), "env": variables})


@st.composite
def contents(draw, keys, entry=None):
    """Other people's values, around as much of the way to our entry as happens to be there."""
    table = draw(st.dictionaries(names, values, max_size=3))
    if len(keys) > 1 and (entry or draw(st.booleans())):
        table[keys[0]] = draw(contents(keys[1:], entry))
    elif entry:
        table[keys[0]] = entry
    return dict(draw(st.permutations(list(table.items()))))


@st.composite
def json5_text(draw, content):
    gaps = st.sampled_from(["", "", " ", "\n", "\n  ", "\n\t", "\n\n", f" // {NOTE}, }}\n", f'/* {NOTE} "\n */'])

    def string(text):
        quoted = json.dumps(text, ensure_ascii=draw(st.booleans()))
        return "'" + quoted[1:-1].replace("'", "\\'") + "'" if draw(st.booleans()) else quoted

    def key(name):
        return name if name.replace("$", "_").isidentifier() and draw(st.booleans()) else string(name)

    def listed(opener, items, closer):
        trailing = "," + draw(gaps) if items and draw(st.booleans()) else ""
        return opener + (",".join(draw(gaps) + item + draw(gaps) for item in items) or draw(gaps)) + trailing + closer

    def written(value):
        if isinstance(value, dict):
            return listed("{", [f"{key(name)}:{draw(gaps)}{written(inner)}" for name, inner in value.items()], "}")
        if isinstance(value, list):
            return listed("[", [written(item) for item in value], "]")
        return string(value) if isinstance(value, str) else json.dumps(value)

    if draw(st.integers(0, 3)) == 3:
        return json.dumps(content, indent=draw(st.sampled_from([None, 2, 4, "\t"])))
    return draw(gaps) + written(content) + draw(gaps)


@st.composite
def toml_text(draw, content):
    endings = st.sampled_from(["\n", "\n", "\n\n", f" # {NOTE}\n", f"\n\n# {NOTE}\n"])
    sections = []

    def string(text):
        return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")

    def dotted(keys):
        return ".".join(
            key if key.isidentifier() and key.isascii() and draw(st.booleans()) else string(key) for key in keys
        )

    def inline(value):
        if isinstance(value, dict):
            return "{" + ", ".join(f"{dotted([key])} = {inline(inner)}" for key, inner in value.items()) + "}"
        if isinstance(value, list):
            return "[" + draw(st.sampled_from(["", "\n"])) + ",\n".join(map(inline, value)) + "]"
        if isinstance(value, str):
            return f'"""\n{string(value)[1:-1]}"""' if draw(st.booleans()) else string(value)
        return json.dumps(value)

    def pairs(header, prefix, table):
        lines = ""
        for key, value in table.items():
            style = draw(st.sampled_from(["header", "header", "dotted", "inline"])) if isinstance(value, dict) else ""
            if style == "header":
                keys = [*header, *prefix, key]
                body = pairs(keys, [], value)
                if body or not value or draw(st.booleans()):
                    sections.append(f"[{dotted(keys)}]{draw(endings)}{body}")
            elif style == "dotted" and value:
                lines += pairs(header, [*prefix, key], value)
            else:
                lines += f"{dotted([*prefix, key])} = {inline(value)}{draw(endings)}"
        return lines

    text = pairs([], [], content) + "".join(draw(st.permutations(sections)))
    try:
        tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        assume(False)  # not every order of tables is allowed
    return text.rstrip("\n") if draw(st.booleans()) else text


@st.composite
def saved(draw, text):
    """As some editor saves it."""
    return (draw(st.sampled_from(["", "\ufeff"])) + text.replace("\n", draw(st.sampled_from(["\n", "\r\n"])))).encode()
