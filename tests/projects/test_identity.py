"""Which folders are one project, and what it is called."""

import json
import random
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from agentloft.core.projects.catalog import ProjectCatalog
from agentloft.core.projects.grouping import project_folders
from agentloft.core.projects.names import project_names
from agentloft.core.projects.places import GONE, IN_REPOSITORY, NO_REPOSITORY, Place
from agentloft.core.projects.remotes import remote_identity
from agentloft.ingest.catch_up import catch_up, unread
from agentloft.ingest.listing import find_logs
from agentloft.sources.registry import load_sources
from tests.support.scratch_ledger import DATA

SHOP, OTHER = "git@example.com:acme/shop.git", "https://example.com/rival/shop"
CASES = [
    each.parent for each in sorted(DATA.glob("cases/*/expected.json")) if "projects" in json.loads(each.read_text())
]

# What is made, and each project with its working folders. A folder that is not made is gone.
LAYOUTS = {
    "namesakes": (
        "repo clientA/api; repo clientB/api; repo shop; mkdir shop/src",
        {"clientA/api": ["clientA/api"], "clientB/api": ["clientB/api"], "shop": ["shop", "shop/src"]},
    ),
    "shortest ends": (
        "mkdir -p a/x/api b/x/api deep/c/api api",
        {"a/x/api": ["a/x/api"], "b/x/api": ["b/x/api"], "c/api": ["deep/c/api"], "~/api": ["api"]},
    ),
    "clones": (
        f"repo s2 {SHOP}; repo work/shop https://ada:pw@Example.com/acme/shop/; repo old/shop {OTHER}",
        {"work/shop": ["s2", "work/shop"], "old/shop": ["old/shop"]},
    ),
    "clones not named like the remote": (f"repo store-2 {SHOP}; repo store {SHOP}", {"store": ["store-2", "store"]}),
    "local clones": (
        "repo shop; git clone -q shop a; git clone -q file://$HOME/a/.git b; git clone -q shop c/shop",
        {"shop": ["a", "b", "shop", "c/shop"]},
    ),
    "a local clone of a clone": (f"repo a {SHOP}; git clone -q a b; repo shop {SHOP}", {"shop": ["b", "shop"]}),
    "clones of each other": ("repo a $HOME/b; repo b $HOME/a", {"a": ["a", "b"]}),
    "worktrees": (
        """repo shop; worktree shop fix; worktree shop rel; echo 'gitdir: ../shop/.git/worktrees/rel' > rel/.git""",
        {"shop": ["fix", "rel", "rel/gone"]},
    ),
    "bare": (
        """repo seed; git clone -q --bare seed shop.git; worktree shop.git x/main; worktree shop.git shop.git/fix
           git clone -q shop.git copy; git clone -q --bare seed blog/.bare; worktree blog/.bare blog/main""",
        {"seed": ["seed"], "shop": ["x/main", "shop.git/fix", "copy"], "blog": ["blog", "blog/main", "blog/removed"]},
    ),
    "submodules": (
        """repo up/lib; repo shop; git -C shop submodule -q add $HOME/up/lib lib; worktree shop/lib lib-fix""",
        {"shop": ["shop"], "lib": ["shop/lib", "lib-fix"]},
    ),
    "a separate git folder": (
        """git init -q --separate-git-dir store shop; git -C shop commit -q --allow-empty -m x; worktree shop fix""",
        {"shop": ["fix", "shop"]},
    ),
    "links": (
        "repo shop; ln -s shop a; mkdir notes; ln -s notes n; repo disk/blog-v2; ln -s disk/blog-v2 blog",
        {"shop": ["a", "shop"], "notes": ["n", "notes"], "blog": ["blog"]},
    ),
    "deleted but listed": ("repo shop; worktree shop far/fix; rm -r far", {"shop": ["far/fix", "far/fix/src", "shop"]}),
    "a worktree of a deleted repository": ("repo shop; worktree shop fix; rm -rf shop", {"shop": ["fix", "shop"]}),
    "moved with its worktrees": (
        "repo old/shop; worktree old/shop old/shop/.claude/worktrees/x; worktree old/shop fix; mv old new",
        {"shop": ["old/shop", "fix", "new/shop"]},
    ),
    "told by the path": (
        "",
        {
            "shop": [
                *("shop/.claude/worktrees/a/src", "shop/.worktrees/b", "shop.worktrees/c", "shop__worktrees/d"),
                *("shop-worktrees/e", ".codex/worktrees/8b11/shop/src", ".codex/worktrees/94f3/shop", "shop/src"),
                *(".cursor/worktrees/shop/f", "conductor/workspaces/shop/oslo", ".claude-worktrees/shop/g"),
            ],
            "blog": [".codex/worktrees/1111/blog", ".codex/worktrees/2222/blog"],
        },
    ),
    "a path that fits two": (
        "repo a/api; repo b/api",
        {"a/api": ["a/api", "a/api.worktrees/x"], "b/api": ["b/api"], "8b11/api": [".codex/worktrees/8b11/api"]},
    ),
    "logs from other home folders": (
        "",
        {
            "~/api": ["/Users/nobody-here/api", "/Users/nobody-here/api/.claude-worktrees/x"],
            "work/api": ["/Users/nobody-here/work/api"],
            "shop": ["/Users/nobody-here/shop", "/Users/nobody-here/.claude-worktrees/shop/x"],
            "not-ada/blog": ["/Users/not-ada/blog"],
            "not-bob/blog": ["/Users/not-bob/blog"],
        },
    ),
    "a mere folder claims nothing": ("mkdir code", {"code": ["code"], "old": ["code/old"], "home": ["."]}),
    "dotfiles claim nothing": ("git init -q; mkdir notes", {"notes": ["notes"], "gone": ["gone"]}),
}


def in_order(rows):
    return {project: sorted(folders) for project, folders in rows.items()}


def read_one_by_one(scratch, seed):
    sources = load_sources()
    with scratch.open() as ledger:
        jobs = sorted(unread(ledger, sources, find_logs(sources.values())[0]), key=lambda job: job.log.name)
        random.Random(seed).shuffle(jobs)
        for job in jobs:
            catch_up(ledger, sources, [job])


def assert_in_any_order(desk, expected):
    assert in_order(desk.rows()) == in_order(expected)
    for seed in range(4):
        desk.scratch.paths.ledger.rename(desk.home / f"ledger-{seed}")
        read_one_by_one(desk.scratch, seed)
        assert in_order(desk.rows()) == in_order(expected)
        with desk.scratch.open() as ledger:
            assert {name for (name,) in ledger.database.execute("SELECT project FROM logs")} == {*expected}


@pytest.mark.parametrize("folder", CASES, ids=lambda folder: folder.name)
def test_case(desk, folder):
    expected = desk.scratch.copy_in(folder)
    for log in desk.home.rglob("*.jsonl"):
        log.write_text(log.read_text().replace("/home/dev", str(desk.home)))
    if (folder / "setup.sh").exists():
        desk.run((folder / "setup.sh").read_text())
    assert sorted(desk.scratch.rows("project", "input_tokens").values()) == sorted(expected["projects"])


@pytest.mark.parametrize(("script", "expected"), LAYOUTS.values(), ids=LAYOUTS)
def test_layout(desk, script, expected):
    desk.run(script).work(*(folder for folders in expected.values() for folder in folders))
    assert_in_any_order(desk, expected)


def test_a_gone_folder_is_known_by_the_remote_in_its_log(desk):
    desk.run(f"repo a/shop {SHOP}; repo b/shop {OTHER}").work("a/shop", "b/shop", "fix", "fix/src", "blog")
    desk.work_in_codex("fix", "https://token@example.com/acme/shop").work_in_codex(".codex/worktrees/8b11/shop", OTHER)
    desk.work_in_codex(".codex/worktrees/94f3/blog", "git@example.com:acme/blog")
    desk.work_in_codex("wiki/docs", "git@example.com:acme/wiki")
    expected = {
        "a/shop": ["a/shop", "fix", "fix", "fix/src"],
        "b/shop": ["b/shop", ".codex/worktrees/8b11/shop"],
        "blog": ["blog", ".codex/worktrees/94f3/blog"],
        "wiki": ["wiki/docs"],
    }
    assert_in_any_order(desk, expected)


def test_the_remote_of_dotfiles_joins_nothing(desk):
    desk.run(f"repo . {SHOP}; mkdir notes")
    for folder in "notes", "one", "two":
        desk.work_in_codex(folder, SHOP)
    assert list(desk.rows()) == ["notes", "one", "two"]


def test_a_removed_worktree_is_remembered_and_a_deleted_clone_keeps_the_name(desk):
    desk.run(f"repo shop {SHOP}; repo s2 {SHOP}; worktree s2 fix").work("shop", "fix").rows()
    desk.run("git -C s2 worktree remove ../fix; rm -rf shop; mkdir fix").work("fix", "fix/gone", "s2", "shop")
    assert desk.rows() == {"shop": ["shop", "fix", "fix", "fix/gone", "s2", "shop"]}


@pytest.mark.parametrize("remote", ["", SHOP])
@pytest.mark.parametrize(("target", "name"), [("new/shop", "shop"), ("new/storefront", "storefront")])
def test_a_moved_repository_stays_one_project(desk, remote, target, name):
    desk.run(f"repo shop {remote}").work("shop").rows()
    desk.run(f"mkdir new; mv shop {target}").work(target)
    assert desk.rows() == desk.rows(project="shop") == {name: ["shop", target]}


def test_a_new_repository_is_not_taken_for_a_deleted_one(desk):
    desk.run("repo a/shop").work("a/shop").rows()
    desk.run("rm -rf a; repo b/shop").work("b/shop")
    assert list(desk.rows()) == ["a/shop", "b/shop"]


def test_a_repository_that_gets_an_origin_later_is_joined_by_its_clones(desk):
    desk.run("repo shop").work("shop").rows()
    desk.run(f"git -C shop remote add origin {SHOP}; repo s2 {SHOP}").work("s2")
    assert desk.rows() == {"shop": ["shop", "s2"]}


def test_every_spelling_of_a_remote_is_the_same():
    spellings = (
        *(SHOP, "ssh://git@EXAMPLE.com:2222/acme/shop.git/", "example.com:/acme/shop", "git://example.com/acme/shop"),
        *("https://ada:p/w@x@example.com/acme/shop", "https://example.com/acme/shop.git?token=1"),
        "ssh://git@ssh.example.com:443/acme/shop",
    )
    assert len({*map(remote_identity, spellings)}) == 1
    assert len({*map(remote_identity, (SHOP, OTHER, "git@example.org:acme/shop", "git@example.com:acme/shop2"))}) == 4
    azure = "git@ssh.dev.azure.com:v3/acme/web/shop", "https://acme@dev.azure.com/acme/web/_git/shop"
    assert remote_identity(azure[0]) == remote_identity(azure[1])


def test_no_credential_is_stored(desk):
    desk.run("repo shop https://ada:hunter2@example.com/acme/shop").work("shop")
    assert desk.work_in_codex("fix", "https://hunter2@example.com/acme/shop").rows() == {"shop": ["shop", "fix"]}
    assert not [file for file in desk.scratch.paths.data.glob("ledger*") if b"hunter2" in file.read_bytes()]


def test_odd_folders_and_damaged_git_files_stop_nothing(desk):
    desk.run(
        r"""mkdir pipe empty loop; mkfifo pipe/.git; printf 'gitdir: \0' > empty/.git; ln -s .git loop/.git
            repo junk; printf '[remote "origin"]\nurl = "\377\0\n[core' > junk/.git/config"""
    )
    desk.work("pipe", "empty", "loop", "junk")
    for number, folder in enumerate([r"C:\a\api", r"C:\b\api", "relative", "/", "/nul\0/x", "/" + "y" * 5000]):
        log = desk.work(f"odd{number}").home / f".claude/projects/p/s{number + 4}.jsonl"
        log.write_text(json.dumps(json.loads(log.read_text()) | {"cwd": folder}, separators=(",", ":")) + "\n")
    names = {"pipe", "empty", "loop", "junk", "a/api", "b/api", "relative", "/", "x", "y" * 99 + "…"}
    assert {*desk.rows()} == names


def test_the_logs_alone_keep_their_projects_when_they_are_gone(desk):
    desk.run("repo a/api; repo b/api").work("a/api").rows()
    shutil.rmtree(desk.home / ".claude")
    assert desk.work("b/api").rows() == {"a/api": ["a/api"], "b/api": ["b/api"]}


WORDS = st.sampled_from(["api", "shop", "API", "api-worktrees"])
PATHS = st.lists(WORDS, min_size=1, max_size=3).map(lambda words: "/nowhere/" + "/".join(words))
ORIGINS = st.sampled_from(["", "", "1/api", "2/api", "3/shop", "4/blog", "/nowhere/api"])


@st.composite
def places(draw):
    path = draw(PATHS)
    place = Place(path, path, draw(st.sampled_from([IN_REPOSITORY, NO_REPOSITORY, GONE, GONE])), "plain")
    if place.state == IN_REPOSITORY:
        root = draw(st.just(path) | PATHS)
        facts = {"git": f"{root}/.git", "origin": draw(ORIGINS), "mark": draw(st.sampled_from([f"1:{root}", "2:2"]))}
        return replace(place, top=path, root=root, is_lost=1, **facts)
    return replace(place, remote=draw(ORIGINS), named=draw(st.just("") | PATHS), is_top=draw(st.integers(0, 1)))


@settings(max_examples=300)
@given(st.lists(places(), max_size=10))
def test_folders_that_come_and_change_one_by_one_get_the_names_that_they_would_together(arrivals):
    catalog = ProjectCatalog()
    for place in arrivals:
        catalog = catalog.updated([place])
    roots = project_folders(reversed(catalog.places.values()))
    names = project_names(roots.values())
    assert catalog.names == {folder: names[root] for folder, root in roots.items()}
