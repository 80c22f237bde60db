"""The config editors: properties over made-up files, and the layouts that deserve a name."""

import json
import math
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentloft.config_edit import json5, toml
from agentloft.config_edit.config_file import ConfigEntry, ConfigFileError, backup_of
from agentloft.config_edit.entries import with_entry
from agentloft.config_edit.syntax import value_at
from tests.mcp.documents import NOTE, contents, entries, json5_text, saved, toml_text

JSON_KEYS, TOML_KEYS = ("mcp", "servers", "agentloft"), ("mcp_servers", "agentloft")
each_format = pytest.mark.parametrize(
    ("syntax", "keys", "texts"), [(json5, JSON_KEYS, json5_text), (toml, TOML_KEYS, toml_text)], ids=["json5", "toml"]
)


def become(entry, value):
    entry.plan(lambda _: value).make()
    return entry.path.read_bytes() if entry.path.exists() else None


def others(content, keys):
    """All but our entry, and the tables that hold nothing else."""
    rest = {key: value for key, value in content.items() if key != keys[0]}
    inner = others(content.get(keys[0], {}), keys[1:]) if keys[1:] else {}
    return rest | ({keys[0]: inner} if inner else {})


def is_within(part, whole):
    remaining = iter(whole)
    return all(each in remaining for each in part)


@each_format
@given(data=st.data())
def test_install_only_adds_and_uninstall_restores_every_byte(syntax, keys, texts, data):
    content = data.draw(contents(keys))
    original, wanted = data.draw(texts(content).flatmap(saved)), data.draw(entries)
    with tempfile.TemporaryDirectory() as folder:
        entry = ConfigEntry(Path(folder, "config"), syntax, keys)
        entry.path.write_bytes(original)
        installed = become(entry, wanted)
        parsed = syntax.parse(installed.decode("utf-8-sig"))
        assert (value_at(parsed, keys), others(parsed, keys)) == (wanted, others(content, keys))
        assert is_within(original, installed)
        assert b"\r\n" not in original or installed.count(b"\n") == installed.count(b"\r\n")
        assert backup_of(entry.path).read_bytes() == original
        assert not entry.plan(lambda _: wanted).is_needed
        assert become(entry, None) == original


@each_format
@given(data=st.data())
def test_an_entry_in_any_layout_is_updated_and_removed(syntax, keys, texts, data):
    content = data.draw(entries.flatmap(lambda entry: contents(keys, entry)))
    text = data.draw(texts(content).flatmap(saved)).decode("utf-8-sig")
    for wanted in data.draw(entries), None:
        text = with_entry(syntax, text, keys, wanted)
        assert (value_at(syntax.parse(text), keys), others(syntax.parse(text), keys)) == (wanted, others(content, keys))


@each_format
@given(data=st.data())
def test_without_the_backup_uninstall_still_keeps_every_value_and_comment(syntax, keys, texts, data):
    content = data.draw(contents(keys))
    original = data.draw(texts(content).flatmap(saved))
    with tempfile.TemporaryDirectory() as folder:
        entry = ConfigEntry(Path(folder, "config"), syntax, keys)
        entry.path.write_bytes(original)
        become(entry, data.draw(entries))
        backup_of(entry.path).unlink()
        left = (become(entry, None) or b"").decode("utf-8-sig")
    assert others(syntax.parse(left), keys) == others(content, keys)
    assert left.count(NOTE) == original.count(NOTE.encode())


@given(content=contents(JSON_KEYS), indent=st.sampled_from([None, 2, 4, "\t"]), wanted=entries)
def test_plain_json_stays_plain_json(content, indent, wanted):
    installed = with_entry(json5, json.dumps(content, indent=indent), JSON_KEYS, wanted)
    assert value_at(json.loads(installed), JSON_KEYS) == wanted
    assert others(json.loads(with_entry(json5, installed, JSON_KEYS, None)), JSON_KEYS) == others(content, JSON_KEYS)


@each_format
@given(data=st.data())
def test_a_damaged_file_is_refused_or_edited_but_never_crashes(syntax, keys, texts, data):
    whole = data.draw(contents(keys).flatmap(texts)).encode()
    cut = data.draw(st.integers(0, len(whole)))
    with tempfile.TemporaryDirectory() as folder:
        entry = ConfigEntry(Path(folder, "config"), syntax, keys)
        entry.path.write_bytes(damaged := whole[:cut] + data.draw(st.binary(max_size=2)) + whole[cut + 1 :])
        try:
            become(entry, {"command": "c"})
        except ConfigFileError:
            assert entry.path.read_bytes() == damaged
        else:
            assert entry.read() == {"command": "c"}


def test_the_rest_of_json5():
    text = "\ufeff{$a: [0x1F, -0XA, .5, 5., +1e3, -Infinity, NaN, null], \\u0062: 'x\\\ny\\x41\\v\\ud83d\\ude00',}"
    assert json5.parse(text) == {"$a": [31, -10, 0.5, 5, 1000, -math.inf, math.nan, None], "b": "xyA\v😀"}


@pytest.mark.parametrize(
    "text", ["{a: 01}", "{a: 1 b: 2}", "{,}", "{a: [,]}", "{a: 'x\n'}", "{} {}", "{} /*", "{a", "{a: ["]
)
def test_what_is_not_json5(text):
    with pytest.raises(ValueError, match=r"expected .* at line 1, column \d"):
        json5.parse(text)


def test_json_is_laid_out_like_its_neighbours():
    before = "{\n\tservers: {\n\t\tother: {}, // mine\n\t},\n}\n"
    after = '{\n\tservers: {\n\t\tother: {}, // mine\n\t\t"new": {\n\t\t\t"a": 1\n\t\t},\n\t},\n}\n'
    assert json5.put(before, ("servers", "new"), {"a": 1}) == after
    assert json5.drop(after, ("servers", "new")) == before


def test_toml_keeps_the_comment_above_the_next_table_and_the_order_of_tables():
    rest = "\n# About b\n[b]\ntext = '''\n[mcp_servers.agentloft]\n'''\n[[c]]\nx = nan\n[mcp_servers.other]\n"
    text = f'[a]\n\n[mcp_servers.agentloft]\ncommand = "c"\n{rest}[mcp_servers.agentloft.env]\nA = "1"\n'
    assert with_entry(toml, text, TOML_KEYS, None) == f"[a]\n{rest}"
