import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentloft.waits.command_words import first_words

COMMANDS = {
    "npm test -- --token hunter2": "npm test",
    "npm run build:web hunter2": "npm run build:web",
    "git -C shop -c http.extraHeader=hunter2 push https://me:hunter2@host/shop": "git push",
    "git --token hunter2 push": "git",
    "cd 'my shop' && TOKEN=hunter2 npm test 2>&1 | tail": "npm test",
    'export KEY="a; hunter2 b"; pytest hunter2': "pytest",
    "KEY=$(pass show hunter2) curl -u me:hunter2 host": "curl",
    "KEY=$(a $(b hunter2); hunter2) OTHER=`c hunter2` THIRD=${D:- hunter2} curl": "curl",
    "KEYS=(one hunter2); ls": "ls",
    "KEY=a\\ hunter2 ls": "ls",
    "sudo -u hunter2 env -i KEY=hunter2 timeout -s KILL 30s psql": "psql",
    "/bin/bash -lc 'cd api && uv run pytest -k hunter2'": "uv run pytest",
    "sudo -Eu hunter2 ls": "ls",
    "sudo -uubuntu mysql hunter2": "mysql",
    "timeout 1.5m 7z hunter2": "7z",
    "bash scripts/deploy.sh hunter2": "deploy.sh",
    "bash deploy.sh -c hunter2": "deploy.sh",
    "bash --login -euo pipefail deploy.sh hunter2": "deploy.sh",
    "sh -c -- 'npm test' hunter2": "npm test",
    "bash -s -- hunter2": "bash",
    "[[ -f a && hunter2 == $KEY || $KEY =~ x|hunter2 ]] && ls": "ls",
    "command -v hunter2 > /dev/null && npm test": "npm test",
    "echo $'it\\'s; hunter2 ' && ls": "ls",
    "echo 'five$'; ls 'a; hunter2 b'": "ls",
    "echo 3<<EOF\nhunter2\nEOF": "echo",
    "(cd web; \\\n  npx -y jest hunter2)": "npx jest",
    "python3.12 -m pytest hunter2": "python3.12 -m pytest",
    "python -c 'print(\"hunter2\")'": "python",
    "mysql -phunter2": "mysql",
    "sshpass -p hunter2 ssh host": "sshpass",
    "echo hunter2 | docker login --password-stdin": "docker login",
    "echo hunter2 > .env": "echo",
    "> hunter2 cat": "cat",
    "echo <<EOF\nhunter2\nEOF": "echo",
    "echo 'not closed; hunter2": "echo",
    "echo $(a (b); hunter2)": "echo",
    "# hunter2\ndocker compose -f hunter2.yml up -d": "docker compose up",
    "for name in hunter2 b; do rm -rf $name; done": "rm",
    "make KEY=hunter2": "make",
    "gh pr create --body hunter2": "gh pr create",
    "KEY=hunter2": None,
    "$RUNNER hunter2": None,
    "": None,
}


@pytest.mark.parametrize("command", COMMANDS)
def test_the_program_and_its_subcommand_are_kept_and_no_argument(command):
    assert first_words(command) == COMMANDS[command]


@given(st.lists(st.sampled_from([*"'\"\\$(){}`<>&|;#=\n \r\0\xa0é", "bash -c ", "sudo ", "git ", "-C ", "x"])))
def test_any_text_gives_a_few_words_or_none(parts):
    assert len((first_words("".join(parts)) or "").split()) <= 3
