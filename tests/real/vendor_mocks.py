"""Runs clients against mocks under the vendors' names, in an empty network namespace of its own."""

import json
import os
import shutil
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path

from llmtui.gate.seal.names import Question

REPOSITORY = Path(__file__).parents[2]
_VISIBLE = ("/usr", "/bin", "/lib", "/lib64", "/etc/alternatives", "/etc/ld.so.cache", "/etc/ssl")
_MOCK = "127.0.0.9"
_ENVIRONMENT = {
    "HOME": "/tmp",
    "LLMTUI_HOME": "/tmp/llmtui",
    "AWS_EC2_METADATA_DISABLED": "true",
    "NO_GCE_CHECK": "true",
    "AWS_MAX_ATTEMPTS": "1",
    **dict.fromkeys(("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "GEMINI_API_KEY"), "dummy"),
    **dict.fromkeys(("OPENAI_API_KEY", "ANTHROPIC_API_KEY"), "dummy"),
}


def in_namespace(commands, *, listed=(), visible=()):
    """Returns, for each command, how many connections the mocks got, its exit code and any `report.json`.

    The names in `listed` are in /etc/hosts. A mock DNS server gives the mocks' address for all others.
    """
    node = Path(shutil.which("node")).resolve()
    shown = dict.fromkeys([*_VISIBLE, node, sys.base_prefix, sys.prefix, REPOSITORY, *visible])
    path = f"{Path(sys.executable).parent}:{node.parent}:/usr/bin:/bin"
    bwrap = [
        *("bwrap", "--unshare-all", "--unshare-user", "--uid", "0", "--gid", "0", "--cap-drop", "ALL"),
        *("--cap-add", "CAP_NET_BIND_SERVICE", "--die-with-parent", "--new-session", "--clearenv"),
        *("--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp", "--tmpfs", "/etc"),
        *(word for each in shown for word in ("--ro-bind-try", each, each)),
        *("--setenv", "PATH", path, "--chdir", REPOSITORY, sys.executable, "-m", __name__),
    ]
    done = subprocess.run(bwrap, input=json.dumps([commands, listed]), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def namespaces_are_allowed():
    probe = ["bwrap", "--unshare-all", "--unshare-user", "--ro-bind", "/", "/", "true"]
    return bool(shutil.which("bwrap")) and subprocess.run(probe, capture_output=True).returncode == 0


def _count_connections(server, reached):
    while True:
        with server.accept()[0] as line, suppress(OSError):
            reached.append(True)
            line.recv(1 << 16)


def _answer_questions(server):
    while True:
        packet, sender = server.recvfrom(512)
        server.sendto(Question.parse(packet).reply([ip_address(_MOCK)]), sender)


def _serve(commands, listed):
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "this needs an empty network namespace"
    Path("/etc/hosts").write_text(f"127.0.0.1 localhost\n{_MOCK} {' '.join(listed)}\n")
    Path("/etc/resolv.conf").write_text("nameserver 127.0.0.1\n")
    reached, resolver = [], socket.socket(type=socket.SOCK_DGRAM)
    resolver.bind(("127.0.0.1", 53))
    threading.Thread(target=_answer_questions, args=[resolver], daemon=True).start()
    for address in ((_MOCK, 443), (_MOCK, 80), ("127.0.0.1", 11434)):
        server = socket.create_server(address)
        threading.Thread(target=_count_connections, args=[server, reached], daemon=True).start()
    for command in commands:
        reached.clear()
        report = Path("/tmp/report.json")
        report.write_text("")
        environment = {"PATH": os.environ["PATH"], **_ENVIRONMENT}
        done = subprocess.run(command, cwd="/tmp", env=environment, capture_output=True, text=True)
        facts = {"code": done.returncode, "stderr": done.stderr[-1000:]}
        yield {"reached": len(reached), "report": json.loads(report.read_text() or "null"), **facts}


if __name__ == "__main__":
    json.dump(list(_serve(*json.load(sys.stdin))), sys.stdout)
