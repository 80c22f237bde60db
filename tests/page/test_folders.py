import graphlib
import re

from agentloft.gateway.assets import UI_FOLDER


def test_the_pages_folders_import_one_way():
    imports = {}
    for file in UI_FOLDER.glob("*/**/*.js"):
        targets = [(file.parent / name).resolve() for name in re.findall(r'from "(\.[^"]+)"', file.read_text())]
        folder, *others = (each.relative_to(UI_FOLDER.resolve()).parts[0] for each in (file.resolve(), *targets))
        imports.setdefault(folder, set()).update(set(others) - {folder})
    order = list(graphlib.TopologicalSorter(imports).static_order())
    assert order[0] == "core"
