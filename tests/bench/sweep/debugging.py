"""Stops a game at a line, and looks about and back: debugging.py CONSOLE FOLDER LINE."""

import json
import os
import subprocess
import sys
from typing import Any

console, folder, line = sys.argv[1], os.path.abspath(sys.argv[2]), int(sys.argv[3])
adapter = subprocess.Popen(
    [console, "dap"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
)
assert adapter.stdin and adapter.stdout
requests, messages = adapter.stdin, adapter.stdout


def send(command: str, **arguments: object) -> None:
    request = {"seq": 1, "type": "request", "command": command, "arguments": arguments}
    body = json.dumps(request).encode()
    requests.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    requests.flush()


def hear(name: str) -> Any:
    """Gives the body of the next response or event of this name."""
    while True:
        length = int(messages.readline().split()[1])
        messages.readline()
        message = json.loads(messages.read(length))
        assert message.get("success", True), message
        if name in (message.get("command"), message.get("event")):
            return message.get("body")


def ask(command: str, **arguments: object) -> Any:
    send(command, **arguments)
    return hear(command)


def top_frame() -> Any:
    thread = hear("stopped")["threadId"]
    return ask("stackTrace", threadId=thread)["stackFrames"][0]["id"]


ask("initialize", adapterID="sandpit")
send("launch", program=folder, headless=True)
hear("initialized")
ask(
    "setBreakpoints",
    source={"path": f"{folder}/main.ce"},
    breakpoints=[{"line": line}],
)
send("configurationDone")
foes = ask("evaluate", expression="foes", frameId=top_frame())
ask("variables", variablesReference=foes["variablesReference"], start=0, count=100)
send("stepBack", threadId=1)
send("lastWrite", expression="foes[0].hp", frameId=top_frame())
top_frame()
send("disconnect")
requests.close()
adapter.wait()
