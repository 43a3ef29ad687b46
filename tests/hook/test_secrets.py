"""The hook knows the same tokens and names as the masker. No command here is run."""

import pytest

from tests.core.test_secrets import TOKENS
from tests.hook.helpers import call, verdict_on


@pytest.mark.parametrize("token", TOKENS, ids=lambda token: token[:4])
def test_a_token_is_not_handed_to_another_service(token):
    calls = [
        call(f"why is {token} refused", "WebSearch", "query"),
        call(f"https://github.com/{token}", "WebFetch", "url"),
        call(f"https://{token}.readthedocs.io/", "WebFetch", "url"),
    ]
    assert [verdict_on(one) for one in calls] == ["deny secrets.send"] * 3


@pytest.mark.parametrize("name", ["MYSQL_PWD", "NGROK_AUTHTOKEN", "TS_AUTHKEY", "PRIVATEKEY"])
def test_a_secret_s_name_is_known(name):
    assert verdict_on(call(f"echo ${name}")) == "deny secrets.print"
    assert verdict_on(call(f"{name}=abcdef fails", "WebSearch", "query")) == "deny secrets.send"


@pytest.mark.parametrize(
    "query",
    ["sk-" + "learn-tutorial-2024-notes", "pypi-simple-client-v2-tools", "api page_token=next --password x"],
)
def test_a_search_that_only_resembles_a_secret_is_allowed(query):
    assert verdict_on(call(query, "WebSearch", "query")).startswith("allow")
