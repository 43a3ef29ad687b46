"""Real clients that ignore the gateway's variables. They run only inside an empty network namespace."""

import pytest

from tests.gate.sealing import needs_filter
from tests.real.vendor_mocks import in_namespace, namespaces_are_allowed

pytestmark = [pytest.mark.real, needs_filter]

EXEC = ["llmtui", "exec", "--report", "report.json"]
CHAT = "model='m', max_tokens=1, messages=[{'role': 'user', 'content': 'hi'}]"


def python(code):
    return ["python", "-c", f"try: {code}\nexcept Exception: pass"]


CLIENTS = {
    "api.openai.com": python(
        "import openai; openai.OpenAI(base_url='https://api.openai.com/v1', max_retries=0)"
        f".chat.completions.create({CHAT})"
    ),
    "api.anthropic.com": python(
        "import anthropic; anthropic.Anthropic(base_url='https://api.anthropic.com', max_retries=0)"
        f".messages.create({CHAT})"
    ),
    "generativelanguage.googleapis.com": python(
        "from google import genai; client = genai.Client(); "
        "client.models.generate_content(model='m', contents='hi')"
    ),
    "bedrock-runtime.us-east-1.amazonaws.com": python(
        "import boto3; boto3.client('bedrock-runtime', 'us-east-1').invoke_model(modelId='m', body='{}')"
    ),
    "api.mistral.ai": ["sh", "-c", "env -i curl -s -d hi https://api.mistral.ai/v1/chat/completions; true"],
    "openrouter.ai": ["node", "-e", "fetch('https://openrouter.ai/api/v1/models').catch(() => {})"],
}


@pytest.fixture(autouse=True)
def _needs_namespaces():
    if not namespaces_are_allowed():
        pytest.skip("needs bwrap and user namespaces")


@pytest.mark.parametrize(("host", "client"), CLIENTS.items(), ids=CLIENTS)
def test_a_client_that_reaches_its_vendor_is_stopped_and_named(host, client):
    control, checked = in_namespace([client, [*EXEC, "--expect-no-calls", "--", *client]])
    # A name in /etc/hosts is never asked of DNS, so the seal has to read it from the connection.
    _, off = in_namespace([["llmtui", "llm", "off"], [*EXEC, "--", *client]], listed=list(CLIENTS))
    assert control["reached"], control["stderr"]
    for sealed, code in ((checked, 1), (off, 0)):
        assert (sealed["reached"], sealed["code"]) == (0, code), sealed["stderr"]
        assert [(each["host"], each["port"]) for each in sealed["report"]["refused"]] == [(host, 443)]
        assert sealed["report"]["coverage"] == "all_connections"


@pytest.mark.parametrize("listed", [[], ["db.test", "api.openai.com"]])
def test_allowing_a_name_does_not_open_a_model_host_at_the_same_address(listed):
    curl = ["curl", "-s", "https://db.test", "https://api.openai.com"]
    (done,) = in_namespace([[*EXEC, "--expect-no-calls", "--allow", "db.test", "--", *curl]], listed=listed)
    refused = [each["host"] for each in done["report"]["refused"]]
    # Where /etc/hosts gives both names one address, they cannot be told apart in time, so both are refused.
    assert (done["reached"], refused) == ((0, listed[::-1]) if listed else (1, ["api.openai.com"]))


def test_a_name_that_is_only_looked_up_is_reported():
    (done,) = in_namespace([[*EXEC, "--expect-no-calls", "--", "getent", "hosts", "llm.example.test"]])
    assert done["report"]["refused"] == [{"host": "llm.example.test", "port": None, "count": 1}]
