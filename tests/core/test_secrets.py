import json

import pytest

from llmtui.core.errors import InputError
from llmtui.core.secrets import Masker, assignments


@pytest.mark.parametrize(
    "name", ["OPENAI_API_KEY", "GH_TOKEN", "DB_PASSWORD", "AWS_SECRET_ACCESS_KEY", "apikey", "Authorization"]
)
def test_secret_names_are_masked(name):
    assert Masker({name: "s3cret-value"}).mask("a s3cret-value b") == f"a <masked:{name}> b"


@pytest.mark.parametrize(
    "name", ["PWD", "PATH", "SSH_AUTH_SOCK", "TOKEN_FILE", "KEYBOARD", "GIT_AUTHOR_NAME"]
)
def test_other_names_are_left(name):
    assert Masker({name: "ordinary-value"}).mask("ordinary-value") == "ordinary-value"


def test_only_the_password_of_a_url_is_masked():
    url = "postgres://me:hunter2hunter2@db.example.com/x"
    assert Masker({"DATABASE_URL": url}).mask(url) == "postgres://me:<masked:DATABASE_URL>@db.example.com/x"


def test_a_secret_is_found_as_json_spells_it():
    secret = 'pa"ss\\wörd-123'
    masker = Masker({"TOKEN": secret})
    for ascii_only in (True, False):
        assert masker.mask(json.dumps(secret, ensure_ascii=ascii_only)) == '"<masked:TOKEN>"'


def test_secrets_in_a_command_are_found_however_they_are_given():
    command = (
        "A_KEY='one two three' B_TOKEN=\"four-five\" ./hook --api-key=sixseven8 "
        "--token nine-ten-11 X=visible-1"
    )
    assert Masker(assignments(command)).mask(command) == (
        "A_KEY='<masked:A_KEY>' B_TOKEN=\"<masked:B_TOKEN>\" ./hook --api-key=<masked:api-key> "
        "--token <masked:token> X=visible-1"
    )


def test_a_reference_to_a_variable_is_no_secret():
    command = 'API_KEY="$OTHER_API_KEY" ./hook'
    assert Masker(assignments(command)).mask(command) == command


def test_unmasking_restores_the_text_or_names_the_variable():
    masker = Masker({"MY_TOKEN": "abcdefgh"})
    assert masker.unmask(masker.mask("x abcdefgh")) == "x abcdefgh"
    with pytest.raises(InputError, match="MY_TOKEN"):
        Masker({}).unmask("x <masked:MY_TOKEN>")


@pytest.mark.parametrize(
    ("command", "stored"),
    [
        (
            "curl -H 'Authorization: Bearer sk-12345678'",
            "curl -H 'Authorization: Bearer <masked:Authorization>'",
        ),
        (
            'curl -H "X-Api-Key: sk-12345678" -H "Accept: text/plain"',
            'curl -H "X-Api-Key: <masked:X-Api-Key>" -H "Accept: text/plain"',
        ),
        ('curl -H "Authorization: Bearer $MY_TOKEN"', 'curl -H "Authorization: Bearer $MY_TOKEN"'),
        ("curl https://me:sk-12345678@example.com", "curl https://me:<masked:URL_PASSWORD>@example.com"),
        ("KEY=sk-12345678 a | KEY=sk-87654321 b", "KEY=<masked:KEY> a | KEY=<masked:KEY_1> b"),
    ],
)
def test_headers_urls_and_repeated_names_in_a_command_are_masked_and_restored(command, stored):
    masker = Masker(assignments(command))
    assert (masker.mask(command), masker.unmask(stored)) == (stored, command)
