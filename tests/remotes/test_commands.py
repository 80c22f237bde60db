"""`agentloft remote`, and remotes in the other commands."""

import json
import stat
import tomllib

import pytest

from agentloft.core.config import change_remote, change_settings, load_config
from agentloft.core.errors import SettingError
from agentloft.core.remotes import RemoteAddress
from agentloft.core.settings import RemoteEntry
from agentloft.remote_link.problems import RefusedError
from agentloft.remote_link.targets import SshHost, target_of
from tests.remotes.machines import BOX_TOKEN, connect, remote, remote_agent, write_remote
from tests.support.loft import AGENTLOFT, free_port
from tests.support.waiting import eventually


@pytest.mark.parametrize(
    ("url", "target"),
    [
        (" SSH://Box/ ", SshHost("Box", None, None)),
        ("ssh://me@corp.example@box.example:2222", SshHost("box.example", "me@corp.example", 2222)),
        ("ssh://[::1]", SshHost("::1", None, None)),
        ("HTTPS://Box.example/loft/", RemoteAddress("https://box.example/loft", "t")),
        ("http://localhost:1/#/list", RemoteAddress("http://localhost:1", "t")),
        ("http://[::1]:1/?token=other", RemoteAddress("http://[::1]:1", "t")),
    ],
)
def test_a_url_is_taken_as_people_write_it(url, target):
    assert target_of(RemoteEntry(url, " t ")) == target


def test_a_whole_sign_in_link_does_for_a_token():
    entry = RemoteEntry("https://box", " http://127.0.0.1:8478/?token=a%2Bb#/list\n")
    assert target_of(entry) == RemoteAddress("https://box", "a+b")


@pytest.mark.parametrize(
    "url",
    [
        *(
            "box",
            "",
            "ftp://box",
            "https://",
            "https://me:secret@box",
            "https://box:99999",
            "https://[",
            "https://xn--",
        ),
        *("ssh://-oProxyCommand=x", "ssh://-l@box", "ssh://a;b", "ssh://$(a)", "ssh://box:0", "ssh://box/path"),
        *("http://box.example", "http://0.0.0.0", "http://localhost.example", "http://127.0.0.1.example"),
    ],
)
def test_a_url_that_is_malformed_or_unsafe_is_refused(url):
    with pytest.raises(RefusedError) as refusal:
        target_of(RemoteEntry(url, "secret"))
    assert "secret" not in str(refusal.value)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "port = 1 # mine\r\n",
        'remotes = {a = {url = "ssh://a"}}',
        'remotes.a.url = "ssh://a"\nremotes.z.url = "ssh://z"\nport = 1',
        '[remotes.a]\nurl = "ssh://a"\n[folders]\n[remotes.z]\nurl = "ssh://z"',
        "[remotes]",
    ],
)
def test_it_is_added_to_a_config_in_any_form_and_removed_again(loft, text):
    loft.paths.config.write_bytes(text.encode())
    before = load_config(loft.paths).settings
    change_remote(loft.paths, "b.c", entry := RemoteEntry("https://b", "t"))
    change_settings(loft.paths, {"peer_name": "later"})
    assert load_config(loft.paths).settings.remotes == {**before.remotes, "b.c": entry}
    change_remote(loft.paths, "b.c", None)
    change_settings(loft.paths, {"peer_name": None})
    assert load_config(loft.paths).settings == before


def test_add_tries_the_link_and_keeps_the_token_private(loft, box):
    def refusal(*arguments):
        done = loft.cli("remote", "add", *arguments, check=False)
        assert done.returncode
        return done.stderr

    box.up()
    loft.up()
    loft.paths.config.chmod(0o644)
    assert "refused the token" in refusal("box", box.url, "--token", "mistaken")
    assert "needs a token" in refusal("box", box.url)
    assert "A name has" in refusal("../box", box.sign_in_url)
    assert "this machine itself" in refusal("me", loft.sign_in_url)
    assert "No other machine" in loft.cli("remote", "list").stdout

    assert "box is added" in loft.cli("remote", "add", "box", box.cli("open", "--print").stdout).stdout
    assert tomllib.loads(loft.paths.config.read_text())["remotes"] == {"box": {"url": box.url, "token": BOX_TOKEN}}
    assert stat.S_IMODE(loft.paths.config.stat().st_mode) == 0o600
    loft.cli("remote", "add", "BOX", box.url, "--token", "-", stdin=f"{BOX_TOKEN}\n")
    assert "here already, as box" in refusal("again", box.sign_in_url)
    assert "same machine as box" in refusal("again", box.sign_in_url.replace("127.0.0.1", "localhost"))
    down = f"http://127.0.0.1:{free_port()}"
    assert "remote remove box" in refusal("box", down, "--token", BOX_TOKEN)
    assert "Cannot reach" in loft.cli("remote", "add", "down", down, "--token", BOX_TOKEN).stderr

    def states():
        return {
            each["name"]: each["state"] for each in json.loads(loft.cli("remote", "list", "--json").stdout)["remotes"]
        }

    eventually(lambda: states() == {"box": "connected", "down": "unreachable"})
    eventually(lambda: "down: Cannot reach" in loft.cli("doctor", check=False).stdout)
    loft.paths.config.chmod(0o644)
    shown = {
        each: loft.cli(*each.split(), check=False).stdout for each in ("remote list", "doctor", "config", "status")
    }
    assert not any(BOX_TOKEN in text for text in shown.values())
    assert shown["doctor"].count("down: Cannot reach") == 1
    assert "box is connected" in shown["doctor"]
    assert "chmod 600" in shown["doctor"]
    loft.cli("remote", "remove", "Down")
    assert "No remote is named 'down'" in loft.cli("remote", "remove", "down", check=False).stderr
    assert states() == {"box": "connected"}


def test_agents_and_tail_show_a_remotes_session_with_or_without_the_services(loft, box):
    def start(*arguments):
        output = loft.home / f"{arguments[0]}.txt"
        with output.open("wb") as file:
            loft.spawn(AGENTLOFT, *arguments, stdout=file)
        return output.read_text

    running = box.up()
    loft.cli("remote", "add", "box", box.sign_in_url)
    agent = box.imitate("claude").appear()
    agent.prompt("Ship **it**")
    agent.result(agent.tool("read", "/projects/shop/cart.py"), "total = 1")
    agent.result(agent.tool("edit", "/projects/shop/cart.py", before="total = 1", after="total = 2"))
    call = agent.tool("run", "make deploy")
    box.agent(tool="Bash")
    agent.ask_permission()
    box.agent(detail="make deploy")
    short_id, *_ = (listed := loft.cli("agents").stdout).splitlines()[1].split()
    assert short_id == f"box@{agent.session_id[:8]}"
    assert "make deploy" in listed
    assert " on box" in listed
    own, here = box.cli("tail", "--no-follow").stdout, loft.cli("tail", short_id, "--no-follow").stdout
    assert here == own.replace("==> ", "==> box@")
    assert "-total = 1\n    +total = 2" in here
    assert loft.cli("export", short_id).stdout == box.cli("export").stdout
    assert "no such session" in loft.cli("tail", "box@claude:none", check=False).stderr

    loft.up()
    shown = remote_agent(loft, status="blocked")
    told = json.loads(loft.cli("agents", "--json").stdout)
    assert (told["agents"], told["remotes"][0]["agents"][0]["request"]) == ([], shown["request"])
    watched, tailed = start("agents", "--watch"), start("tail", shown["id"], "-n", "1")
    eventually(lambda: "make deploy" in watched() and "make deploy" in tailed())
    agent.result(call)
    agent.reply("Shipped.")
    eventually(lambda: "waiting" in watched() and "Shipped." in tailed())
    assert "Ship **it**" not in tailed()
    running.terminate()
    eventually(lambda: "No agent is running.\nbox is not connected." in watched())


def test_tail_waits_out_a_lost_link(loft, box):
    running, output = box.up(), loft.home / "tail.txt"
    write_remote(loft, "box", box.url)
    agent = box.imitate("claude").appear()
    agent.prompt("Before")
    box.agent(status="working")
    with output.open("wb") as file:
        loft.spawn(AGENTLOFT, "tail", f"box@{agent.id}", stdout=file, stderr=file)
    eventually(lambda: "Before" in output.read_text())
    running.terminate()
    running.wait()
    eventually(lambda: "is lost" in output.read_text())
    agent.reply("Meanwhile")
    box.up()
    eventually(lambda: "Meanwhile" in output.read_text(), timeout=45)
    assert output.read_text().partition("> Before")[2].strip().splitlines() == [
        "The link to box is lost. Waiting; Ctrl-C stops.",
        "box is back.",
        "Meanwhile",
    ]


def test_answer_says_what_keeps_it_from_answering(loft, pretend):
    def refusal(*arguments):
        return loft.cli("answer", *arguments, check=False).stderr

    gateway = pretend()
    request = {"id": "r", "kind": "permission", "text": "ls"}
    gateway.agents = [{"id": "claude:1", "sessionId": "1", "label": "Cart", "status": "blocked", "request": request}]
    write_remote(loft, "box", gateway.url)
    loft.up()
    remote_agent(loft, status="blocked")
    for arguments in [], ["--allow"]:
        assert "only in the agent's terminal" in (said := refusal(*arguments))
        assert "docs/answers.md" in said
    assert "Answer in its terminal on box" in loft.cli("agents").stdout
    gateway.agents = [gateway.agents[0] | {"request": request | {"answerable": True}}]
    eventually(lambda: "Answer with `agentloft answer box@1`, or in its terminal" in loft.cli("agents").stdout)
    assert "--allow or --deny" in loft.cli("answer", "box@1").stdout

    gateway.close()
    remote(loft, state="unreachable")
    for arguments in [], ["box@1"], ["--allow", "--request", "r"]:
        assert "box is not connected." in refusal(*arguments)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("allow_answers = true", r"allow_answers under \[remotes.box\].*Move it above"),
        (f'uri = "https://box/?token={BOX_TOKEN}"', r"uri under \[remotes.box\], which takes only url and token"),
        ("[remotes]\nallow_answers = true", r"allow_answers under \[remotes\].*Move it above"),
    ],
)
def test_a_stray_key_under_a_remote_is_named(loft, line, words):
    write_remote(loft, "box", "https://box")
    loft.paths.config.write_text(f"{loft.paths.config.read_text()}{line}\n")
    with pytest.raises(SettingError, match=words) as refusal:
        load_config(loft.paths)
    assert BOX_TOKEN not in str(refusal.value)


def test_agents_says_why_it_shows_no_remote(loft, box):
    connect(loft, box)
    loft.paths.config.write_text(f"{loft.paths.config.read_text()}allow_answers = true\n")
    listed = loft.cli("agents", "--json")
    assert json.loads(listed.stdout) == {"agents": []}
    assert "allow_answers under [remotes.box]" in listed.stderr
    assert "no remote is shown" in listed.stderr
