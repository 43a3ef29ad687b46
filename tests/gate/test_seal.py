"""Programs here aim only at loopback servers that the test starts. tests/real has the vendors' names."""

import errno
import json
import os
import socket
import sys

import pytest

from llmtui.core.errors import InputError
from llmtui.gate.processes.execute import execute, notices
from llmtui.gate.processes.session import Session
from llmtui.gate.seal import kernel
from llmtui.gate.seal.allowances import Allowances, Place
from llmtui.gate.seal.names import Names, Question, greeted_host
from tests.gate.sealing import needs_filter, verdict_in
from tests.gate.support import configure, counted, logged


@pytest.fixture
def server():
    with socket.create_server(("127.0.0.1", 0)) as listening:
        listening.setblocking(False)
        yield listening


def port_of(server):
    return server.getsockname()[1]


def was_reached(server):
    try:
        server.accept()[0].close()
    except BlockingIOError:
        return False
    return True


def python(code):
    return [sys.executable, "-SI", "-c", f"import os, socket\nfrom socket import *\n{code}"]


def connecting(port):
    return python(f"socket().connect_ex(('127.0.0.1', {port}))")


def check(store, command, **options):
    return execute(Session(store, expect_no_calls=True, **options), command)


@needs_filter
def test_a_swallowed_connection_fails_the_check_until_the_advice_is_taken(llmtui, server, project):
    place, command = f"127.0.0.1:{port_of(server)}", ["env", "-i", *connecting(port_of(server))]
    refused = llmtui("exec", "--expect-no-calls", "--report", "out.json", "--", *command)
    assert (refused.returncode, was_reached(server)) == (1, False)
    assert verdict_in(refused.stderr).startswith("llmtui: FAILED") and f"--allow {place}" in refused.stderr
    expected = {
        "schema_version": 1,
        "command": command,
        "exit_code": 0,
        "passed": False,
        "coverage": "all_connections",
        "calls": 0,
        "allowed": [],
        "refused": [{"host": "127.0.0.1", "port": port_of(server), "count": 1}],
    }
    assert json.loads((project / "out.json").read_text()).items() >= expected.items()
    allowed = llmtui("exec", "--expect-no-calls", "--allow", place, "--report", "out.json", "--", *command)
    assert (allowed.returncode, was_reached(server)) == (0, True)
    assert f"Nothing went out, except through {place}" in allowed.stderr


@needs_filter
@pytest.mark.parametrize("how", [{"llm_off": True}, {"fault": "error"}, {}])
def test_off_and_a_drill_seal_too_and_keep_the_exit_code(store, switch, server, how):
    if not how:
        switch.change("kill")
    code, _, evidence = execute(Session(store, **how), connecting(port_of(server)))
    assert (code, evidence.passed, len(evidence.refused), was_reached(server)) == (0, None, 1, False)
    assert ("connection_refused",) in logged(store, "event", drill="fault" in how)


@needs_filter
def test_no_kind_of_send_gets_through(store, server):
    with socket.socket(type=socket.SOCK_DGRAM) as inbox:
        inbox.bind(("127.0.0.1", 0))
        inbox.setblocking(False)
        udp, tcp = inbox.getsockname(), server.getsockname()
        code = f"""for send in (
            lambda: socket(type=SOCK_DGRAM).sendto(b"x", {udp}),
            lambda: socket(type=SOCK_DGRAM).sendmsg([b"x"], [], 0, {udp}),
            lambda: (line := socket(type=SOCK_DGRAM), line.connect({udp}), line.send(b"x")),
            lambda: socket().sendto(b"x", MSG_FASTOPEN, {tcp}),
            lambda: socket().connect({tcp}),
        ):
            try: send()
            except OSError: pass"""
        evidence = check(store, python(code)).evidence
        with pytest.raises(BlockingIOError):
            inbox.recv(1)
    assert not was_reached(server)
    assert {each["port"]: each["count"] for each in evidence.refused} == {udp[1]: 2, tcp[1]: 2}


@needs_filter
def test_a_program_may_wait_for_its_own_server_and_use_it(store):
    code = """if True:
        own = socket(); own.bind(("127.0.0.1", 0))
        assert socket().connect_ex(own.getsockname())
        own.listen()
        for _ in range(2):
            create_connection(own.getsockname()).sendmsg([b"x"])
            assert own.accept()[0].recv(1) == b"x"
        echo, asker = socket(type=SOCK_DGRAM), socket(type=SOCK_DGRAM)
        echo.bind(("127.0.0.1", 0)); asker.sendto(b"x", echo.getsockname()); echo.sendto(*echo.recvfrom(1))
        local = socket(AF_UNIX); local.bind("own.sock"); local.listen()
        socket(AF_UNIX).connect(os.path.abspath("own.sock"))"""
    code, (message,), _ = check(store, python(code))
    assert code == 0 and message.endswith("Nothing went out.")


@needs_filter
def test_a_port_that_the_program_only_tried_to_take_stays_closed(store, server):
    address = server.getsockname()
    code = f"try: socket().bind({address})\nexcept OSError: socket().connect_ex({address})"
    assert check(store, python(code)).evidence.passed is False
    assert not was_reached(server)


@needs_filter
def test_a_try_at_the_models_address_counts_although_a_mock_takes_it_later(store, server, monkeypatch):
    address = server.getsockname()
    server.close()
    monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{address[1]}/v1")
    evidence = check(store, python(f"socket().connect_ex({address}); socket().bind({address})")).evidence
    assert (evidence.passed, len(evidence.refused)) == (False, 1)


@needs_filter
def test_another_programs_unix_socket_is_named_in_the_verdict(store):
    with socket.socket(socket.AF_UNIX) as daemon:
        daemon.bind("daemon.sock")
        daemon.listen()
        evidence = check(store, python("socket(AF_UNIX).connect('daemon.sock')")).evidence
    assert evidence.unix_sockets == ["daemon.sock"] and "except through daemon.sock" in evidence.verdict


@needs_filter
def test_the_counters_claim_all_connections_only_while_every_program_was_sealed(store, folders, server):
    assert counted(store, folders).coverage == "gate_only"
    evidence = check(store, connecting(port_of(server))).evidence
    figures = counted(store, folders)
    assert (figures.enforcement, figures.coverage) == ("PASSING", "all_connections")
    assert figures.refused_connection_count_by_host == {f"127.0.0.1:{port_of(server)}": 1}
    assert figures.check_count_by_verdict == {"not_passed": 1}
    assert logged(store, "evidence")[-1] == (evidence.as_json(),)
    unsealed = Session(store)
    assert "not sealed" in notices(unsealed)[0]
    assert execute(unsealed, connecting(port_of(server))).evidence.coverage == "gate_only"
    figures = counted(store, folders)
    assert was_reached(server) and figures.coverage == "gate_only"
    assert "went out" not in figures.enforcement_detail


@needs_filter
def test_gate_toml_allows_a_host_by_any_name_of_this_machine(store, folders, server):
    configure(folders, f'allow = ["localhost:{port_of(server)}"]')
    assert check(store, connecting(port_of(server))).evidence.passed and was_reached(server)


@needs_filter
def test_a_whole_host_leaves_its_model_closed(store, server):
    inherited = {"OPENAI_BASE_URL": f"http://localhost:{port_of(server)}/v1"}
    _, messages, evidence = check(
        store, connecting(port_of(server)), allow=["localhost"], inherited=inherited
    )
    assert evidence.passed is False and not was_reached(server) and "--allow" not in "".join(messages)


def test_without_the_filter_proxy_variables_stand_in_and_no_more_is_claimed(store, server, monkeypatch):
    def refuse():
        raise OSError(errno.EPERM, os.strerror(errno.EPERM))

    monkeypatch.setattr(kernel, "filter_this_thread", refuse)
    port = port_of(server)
    code = f"""from urllib.request import urlopen
for url in ("http://localhost:{port}/", "https://localhost:{port}/", os.environ["GROQ_BASE_URL"] + "/chat"):
    try: urlopen(url, timeout=5)
    except OSError: pass"""
    session = Session(store, expect_no_calls=True)
    assert "not sealed" in notices(session)[0]
    code, _, evidence = execute(session, python(code))
    assert (code, evidence.coverage, was_reached(server)) == (1, "gate_only", False)
    assert [tuple(each.values()) for each in evidence.refused] == [
        ("localhost", port, 2),
        ("api.groq.com", 443, 1),
    ]
    quiet = check(store, ["true"]).evidence
    assert quiet.passed and "went out" not in quiet.verdict


def test_an_empty_key_stays_empty(store):
    with Session(store, expect_no_calls=True, inherited={"OPENAI_API_KEY": ""}) as session:
        variables = session.environment("child")
    assert "OPENAI_API_KEY" not in variables and variables["ANTHROPIC_API_KEY"]


@pytest.mark.parametrize(
    "text",
    """API.OpenAI.com. eu.api.openai.com:443 x.openai.azure.com bedrock-runtime.eu-west-1.amazonaws.com
    us-central1-aiplatform.googleapis.com localhost:11434 proxy.test:3128 [::1]:8000
    http://me:pw123@db *.test db:0 db:99999 db:x 10.0.0.0/8""".split(),
)
def test_a_model_a_proxy_or_a_mistake_cannot_be_allowed(text):
    inherited = {"HTTPS_PROXY": "proxy.test:3128", "OPENAI_API_BASE": "http://127.0.0.1:8000/v1"}
    with pytest.raises(InputError, match="--allow") as error:
        Allowances({"--allow": [text]}, inherited)
    assert "pw123" not in str(error.value)


def test_an_allowance_opens_just_its_host_and_port():
    allowances = Allowances({"--allow": ["DB.test:5432", "s3.amazonaws.com", "::1"]}, {})
    places = [
        ("db.test", 5432),
        ("s3.amazonaws.com", 443),
        ("127.0.0.1", 6379),
        ("db.test", 80),
        ("x.db.test", 5432),
    ]
    assert [allowances.allows(Place(*place)) for place in places] == [True, True, True, False, False]


def test_a_name_is_known_again_by_the_address_that_it_was_given():
    names = Names(Allowances({}, {}))
    question = Question.parse(b"id" + bytes(10) + b"\x03LLM\x04test\x00\x00\x01\x00\x01")
    (address,) = names.addresses(question.name)
    assert names.stood_for[address] == "llm.test" and names.addresses("other.test") != [address]
    assert question.reply([address]).endswith(address.packed)
    assert not any(Question.parse(question.packet[:size]) for size in range(len(question.packet)))


def test_a_greeting_names_its_host():
    import ssl

    sent = ssl.MemoryBIO()
    client = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).wrap_bio(
        ssl.MemoryBIO(), sent, server_hostname="llm.test"
    )
    with pytest.raises(ssl.SSLWantReadError):
        client.do_handshake()
    assert (
        greeted_host(sent.read())
        == greeted_host(b"GET / HTTP/1.1\r\nhost: LLM.test:80\r\n\r\n")
        == "llm.test"
    )
    assert greeted_host(b"\x16junk") is greeted_host(b"") is None


def test_a_report_is_logged_too_and_masks_secrets(llmtui, store, project, monkeypatch):
    monkeypatch.setenv("GROQ_API_KEY", secret := os.urandom(16).hex())
    llmtui("exec", "--report", "out.json", "--", "true", secret)
    report = (project / "out.json").read_text()
    assert json.loads(logged(store, "evidence")[-1][0]) == json.loads(report) and secret not in report


def test_a_report_replaces_no_other_file(llmtui, project):
    (project / "app.py").write_text("print(1)")
    done = llmtui("exec", "--report", "app.py", "--", "touch", "ran")
    assert (done.returncode, os.listdir(project)) == (2, ["app.py"])
    assert (project / "app.py").read_text() == "print(1)"
