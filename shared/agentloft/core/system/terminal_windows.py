"""Which window of a terminal program a process is in, and bringing that to the front.

What comes from a process's environment is only ever an argument or a variable of the terminal's own command.
"""

import os
import re
from collections.abc import Callable

from agentloft.core.errors import UnavailableError
from agentloft.core.model import TerminalWindow
from agentloft.core.system import processes
from agentloft.core.system.platform import IS_LINUX
from agentloft.core.text import encodable, one_line
from agentloft.core.user_messages import Message, message, sentences

WINDOW_VARIABLES = ("TERM", "TERM_PROGRAM", "KITTY_WINDOW_ID", "KITTY_LISTEN_ON", "WEZTERM_PANE", "WEZTERM_UNIX_SOCKET")
PATIENCE = 5
# The first time, macOS asks the user for permission, and the script waits for the answer.
SCRIPT_PATIENCE = 60
# On macOS, these two put their commands on the PATH only of their own shells.
APP_FOLDERS = () if IS_LINUX else ("/Applications/kitty.app/Contents/MacOS", "/Applications/WezTerm.app/Contents/MacOS")
# Apple's errAEEventNotPermitted.
NOT_PERMITTED = "(-1743)"

# Each gets a tty as its argument, and prints "found" if a tab has it. Neither starts a program that has quit.
SCRIPTS = {
    "iTerm2": """\
on run {wantedDevice}
    if application id "com.googlecode.iterm2" is not running then return
    tell application id "com.googlecode.iterm2"
        repeat with eachWindow in windows
            repeat with eachTab in tabs of eachWindow
                repeat with eachSession in sessions of eachTab
                    if tty of eachSession is wantedDevice then
                        select eachSession
                        select eachTab
                        select eachWindow
                        activate
                        return "found"
                    end if
                end repeat
            end repeat
        end repeat
    end tell
end run""",
    "Terminal": """\
on run {wantedDevice}
    if application id "com.apple.Terminal" is not running then return
    tell application id "com.apple.Terminal"
        -- With `get`, a window is known by its id, and not by its place, which changes as it comes forward.
        repeat with eachWindow in (get windows)
            -- Terminal may keep a hidden window that fails when asked for its tabs.
            set windowTabs to {}
            try
                set windowTabs to tabs of eachWindow
            end try
            repeat with eachTab in windowTabs
                if tty of eachTab is wantedDevice then
                    set selected of eachTab to true
                    set miniaturized of eachWindow to false
                    set frontmost of eachWindow to true
                    activate
                    return "found"
                end if
            end repeat
        end repeat
    end tell
end run""",
}
KITTY_ADVICE = message(
    "terminal.kittyOff",
    "Switch on kitty's remote control: put `allow_remote_control socket-only` and `listen_on unix:/tmp/kitty` in"
    " kitty.conf, and restart kitty.",
)


def window_of(variable: Callable[[str], str | None]) -> TerminalWindow | None:
    """By a process's variables. An editor passes on those of the terminal that started it, but sets TERM_PROGRAM."""

    def given(name: str, shape: str) -> str | None:
        return encodable(value) if (value := variable(name)) and re.fullmatch(shape, value) else None

    program = variable("TERM_PROGRAM")
    # kitty alone sets no TERM_PROGRAM, so it may have inherited one.
    if (number := given("KITTY_WINDOW_ID", "[0-9]{1,9}")) and (not program or variable("TERM") == "xterm-kitty"):
        return TerminalWindow("kitty", number, given("KITTY_LISTEN_ON", "unix:.{1,200}"))
    if program == "WezTerm" and (number := given("WEZTERM_PANE", "[0-9]{1,9}")):
        socket = given("WEZTERM_UNIX_SOCKET", "/.{1,200}")
        # Without it, the same number could be a pane of another WezTerm.
        return TerminalWindow("WezTerm", number, socket) if socket else None
    if program == "iTerm.app":
        return TerminalWindow("iTerm2")
    return TerminalWindow("Terminal") if program == "Apple_Terminal" else None


def window_of_process(pid: int) -> TerminalWindow | None:
    try:
        return window_of(processes.environment(pid).get)
    except OSError:
        return None


def raise_window(window: TerminalWindow, tty: str) -> None:
    """Raises `UnavailableError`, which says what to switch on."""
    if window.app == "kitty":
        if not window.socket:
            raise UnavailableError(KITTY_ADVICE)
        _run(window, ["kitty", "@", f"--to={window.socket}", "focus-window", f"--match=id:{window.id}"])
    elif window.app == "WezTerm":
        command = ["wezterm", "cli", "--no-auto-start", "activate-pane", f"--pane-id={window.id}"]
        _run(window, command, WEZTERM_UNIX_SOCKET=window.socket or "")
        if not IS_LINUX:  # its own command selects the pane, and leaves the program where it is
            _run(window, ["open", "-b", "com.github.wez.wezterm"])
    elif _run(window, ["osascript", "-e", SCRIPTS[window.app], tty], SCRIPT_PATIENCE) != "found":
        raise UnavailableError(message("terminal.noTab", "{app} has no tab on {tty}.", app=window.app, tty=tty))


def _run(window: TerminalWindow, command: list[str], patience: float = PATIENCE, /, **variables: str) -> str:
    import subprocess

    environment = os.environ | variables | {"PATH": os.pathsep.join([*os.get_exec_path(), *APP_FOLDERS])}
    try:
        done = subprocess.run(
            command,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            timeout=patience,
        )
    except OSError:
        raise UnavailableError(
            message("terminal.noCommand", "agentloft finds no `{command}` on its PATH.", command=command[0])
        ) from None
    except subprocess.TimeoutExpired:
        raise UnavailableError(message("terminal.silent", "{app} does not answer.", app=window.app)) from None
    if done.returncode:
        raise UnavailableError(_failure(window.app, done.stderr))
    return done.stdout.strip()


def _failure(app: str, said: str) -> Message:
    if NOT_PERMITTED in said:
        return message(
            "terminal.notPermitted",
            "macOS does not let agentloft control {app}. In System Settings, under Privacy & Security > Automation,"
            " switch on {app} for Python, or for the terminal in which agentloft runs.",
            app=app,
        )
    cause = one_line(said, 200).rstrip(".")
    failed = message("terminal.failed", "{app} could not go to the agent's window: {cause}.", app=app, cause=cause)
    return sentences(failed, KITTY_ADVICE if app == "kitty" and "remote control" in said.lower() else None)
