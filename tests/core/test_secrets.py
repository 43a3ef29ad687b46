import json
import random
import re

import pytest

from llmtui.core.errors import InputError
from llmtui.core.secrets import Masker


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
    assert Masker(command).mask(command) == (
        "A_KEY='<masked:A_KEY>' B_TOKEN=\"<masked:B_TOKEN>\" ./hook --api-key=<masked:api-key> "
        "--token <masked:token> X=visible-1"
    )


def test_a_reference_to_a_variable_is_no_secret():
    command = 'API_KEY="$OTHER_API_KEY" ./hook'
    assert Masker(command).mask(command) == command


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
    masker = Masker(command)
    assert (masker.mask(command), masker.unmask(stored)) == (stored, command)


LONG = "Zq8hunter2Xk4"
TOKENS = [
    *(prefix + "Ab1" * 12 for prefix in ("github_pat_", "ghp_", "glpat-", "AIza", "hf_", "sk-", "npm_")),
    "AKIA" + "A1" * 8,
]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(
            (name, "@@")
            for name in [
                "VAULT_SECRET_ID",
                "MYSQL_PWD",
                "NGROK_AUTHTOKEN",
                "NPM_CONFIG__AUTHTOKEN",
                "TS_AUTHKEY",
            ]
        ),
        ("PRIVATEKEY", "@@"),
        ("npm_config_//example.com/:_authToken", "@@"),
        ("SLACK_WEBHOOK_URL", "https://chat.example.com/services/@@"),
        ("JDBC_URL", "jdbc:postgresql://db/x?user=me&password=@@&ssl=true"),
        ("STORAGE", "AccountName=a;AccountKey=@@==;EndpointSuffix=example.com"),
        ("DATABASE_URL", "postgres://me:a/@@@db/x"),
        ("REMOTE", "https://@@@@@example.com/a.git"),
        ("JAVA_OPTS", "-Xmx1g -Ddb.password=@@ -Dapi.token=2@@"),
    ],
)
def test_a_variable_s_secret_is_masked_and_restored(name, value):
    value = value.replace("@@", LONG)
    masker = Masker({name: value})
    assert LONG not in masker.mask(f"it is {value}.")
    assert masker.unmask(masker.mask(value)) == value


@pytest.mark.parametrize("secret", ["hunter2", "x", "a b;c", "$ecret", "1234"])
def test_a_short_secret_is_masked_in_a_list_of_variables_and_nowhere_else(secret):
    printed = f"HOME=/h\nDB_PASSWORD={secret}\nMODE={secret}\n"
    for masker in (Masker({"DB_PASSWORD": secret}), Masker()):
        assert masker.redact(printed) == f"HOME=/h\nDB_PASSWORD=<masked:DB_PASSWORD>\nMODE={secret}\n"
        assert masker.mask(printed) == printed


def test_a_known_secret_is_masked_after_its_name_even_if_it_looks_like_a_path():
    assert Masker({"DB_PASS": "/abc"}).redact("DB_PASS=/abc\n") == "DB_PASS=<masked:DB_PASS>\n"


def test_each_line_of_a_secret_is_masked_when_it_is_printed_alone():
    assert Masker({"SSH_KEY": f"{LONG * 2}\n{LONG * 3}"}).redact(LONG * 3) == "<masked:SSH_KEY>"


@pytest.mark.parametrize(
    "template",
    [
        'declare -x DB_PASSWORD="@@"',
        "environ({'HOME': '/h', 'API_KEY': '@@'})",
        "{\n  MYSQL_PWD: '@@',\n}",
        "+ curl -su bob:@@ example.com",
        "> Authorization: Bearer @@\n",
        '{"env": {"DB_PASSWORD": "@@"}, "args": ["--token", "@@"]}\n',
        '{"reason": "HOME=/h\\nDB_PASSWORD=@@\\nA=\\"1\\""}',
    ],
)
def test_printed_text_loses_only_its_secret(template):
    redacted = Masker().redact(template.replace("@@", "hunter2"))
    assert re.sub("<masked:[^>]*>", "@@", redacted) == template
    assert Masker().redact(redacted) == redacted


@pytest.mark.parametrize("token", TOKENS, ids=lambda token: token[:4])
def test_a_token_that_no_variable_holds_is_redacted_but_stays_in_a_case(token):
    assert Masker().redact(f"saw {token}.") == "saw <masked:TOKEN>."
    assert Masker().mask(token) == token


def test_a_secret_that_starts_with_a_known_one_is_masked_whole():
    assert Masker({"A_TOKEN": "postgres"}).redact("--password postgres123") == "--password <masked:password>"


@pytest.mark.parametrize(
    "template",
    [
        "./guard --password @@ -v",
        "./guard --password='@@' -v",
        "./guard --api-key @@",
        "./guard -u bob:@@ --strict",
        "./guard --user 'bob:@@' --strict",
        "DB_PASSWORD=@@ ./guard",
        "curl -s -u bob:@@ -d @- example.com",
        "curl 'https://example.com/check?token=@@&mode=strict'",
        "curl -H 'Authorization: Bearer @@' example.com",
        "curl -H 'X-Api-Key: @@' example.com",
        "curl 'https://example.com/check?v=1&key=@@'",
        "curl https://bob:@@@example.com",
        "sh -c 'guard --token @@'",
    ],
)
@pytest.mark.parametrize("secret", ["pw", LONG, TOKENS[0]], ids=len)
def test_a_command_s_secret_is_masked_at_any_length_and_restored_by_the_command(template, secret):
    command = template.replace("@@", secret)
    stored = Masker(command).mask(f"{command} · model")
    assert re.sub("<masked:[^>]*>", "@@", stored) == f"{template} · model"
    assert Masker(command).unmask(stored) == f"{command} · model"
    assert Masker(command).mask("pwd; mysql --password pw") == "pwd; mysql --password pw"


@pytest.mark.parametrize("key", [TOKENS[3], LONG * 2], ids=len)
def test_a_key_after_any_option_is_masked(key):
    assert key not in Masker(f"./guard -k {key}").mask(f"./guard -k {key}")


@pytest.mark.parametrize(
    "command",
    [
        "./guard --auth strict --key cwd --max-tokens 400 --token-limit 100000000 --secret-scan on",
        "./guard --password-file ./pw --password-stdin --api-key-env MY_KEY --token --verbose",
        "AUTH_MODE=permissive CHECK_SECRET=true ./guard -k rules -p 8080",
        "docker run -i -u node:node -p 80:80 guard",
        "python -u guard.py --user bob",
    ],
)
def test_what_tells_two_hooks_apart_is_kept(command):
    assert Masker(command).redact(command) == command


def test_a_name_with_two_values_restores_each():
    masker = Masker({"API_KEY": "from-variable"}, command := "API_KEY=from-command ./guard")
    assert masker.unmask(masker.mask(f"from-variable {command}")) == f"from-variable {command}"
    with pytest.raises(InputError, match="--hook"):
        Masker({"API_KEY": "from-variable"}).unmask(masker.mask(command))


def test_a_marker_is_not_masked_again():
    masker = Masker({"POSTGRES_TOKEN": "0123456789", "A_PASSWORD": "POSTGRES"})
    assert masker.mask(masker.mask("0123456789")) == "<masked:POSTGRES_TOKEN>"


def test_json_stays_valid_and_a_mask_can_always_be_undone():
    rng = random.Random(1)
    masker = Masker({"A_PASSWORD": "newpassword", "B_PASSWORD": "12345678", "C_TOKEN": '", "b": "'})
    pieces = ["\n", "ewpassword", "newpassword", "12345678", '"', "\\", " ", "token=", "-u a:", "é", "'"]
    for _ in range(300):
        value = "".join(rng.choices(pieces, k=6))
        text = json.dumps({"a": value, "b": "", "n": 12345678}, ensure_ascii=False)
        stored = json.loads(masker.mask_json(text))
        assert (masker.unmask(stored["a"]), stored["n"]) == (value, 12345678)
        assert "newpassword" not in stored["a"] + json.loads(masker.redact_json(text))["a"]
