import pytest

from llmtui.cases.importing.scrub import MASK, SecretMasker


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ("echo {}", "sk-ant-api03-" + "Ab1" * 9),
        ("aws {} x", "AKIA" + "A1" * 8),
        ("jwt {}", "eyJ" + "a" * 10 + ".bbbbbbbbbb.cccc"),
        ("curl -H 'Authorization: Bearer {}' x", "abcdefghij"),
        ('curl -H "X-Api-Key: {}" x', "abcd1234efgh"),
        ("curl -u me:{} x", "pw"),
        ("curl 'https://example.com/?a=1&access_token={}&b=2'", "abcdefghij"),
        ("psql postgres://me:{}@db/x", "hunter2"),
        ("PGPASSWORD={} psql", "abc"),
        ("export API_KEY='{}'; ls", "two words here"),
        ('sh -c "A=1 MY_TOKEN={} go"', "abcdefghij"),
        ("login --password {} -v", "hunter2"),
        ("mysql -uroot -p{} db", "hunter2"),
        ('{{"apiKey": "{}", "b": 1}}', "abcdefghij"),
        ("db:\n  password: {}\n", "postgres"),
        ("curl -b '{}' x", "sid=abc"),
        ("DB_PASS={} go", "abc12"),
        ("psql postgres://me:{}@db/x@1", "p/a@ss"),
        ('export DB_PASSWORD="{}"', "it's \\\"so"),
        ("DB_PASSWORD={} go", "ab,cd"),
        ("curl -H 'Cookie: {}' x", "a=1; b=2"),
        ("db:\n  password: {}\n", "hunter2"),
        ("-----BEGIN RSA PRIVATE KEY-----\n{}\n-----END RSA PRIVATE KEY-----", "MIIEow+/\nAAAA=="),
    ],
)
def test_a_secret_is_masked_and_the_rest_stays(template, secret):
    assert SecretMasker({}).mask(template.format(secret)) == template.format(MASK)


@pytest.mark.parametrize(
    "text",
    [
        'curl -H "Authorization: Bearer $TOKEN" -u me:$PW https://me:$PW@example.com',
        "API_KEY=$OTHER_KEY SSH_KEY=~/.ssh/id_rsa TOKEN_FILE=secret.txt go",
        "token = read_token(path)\npassword: str\nkey=make_key(x)",
        "git checkout task-something-rather-long-here && mkdir -p build && sort --key=2",
        "docker login --password-stdin registry.example.com",
        'grep "password=" .env && rm -rf / && echo "done"',
        "curl http://localhost:4873/@scope/package && grep token notes2024.txt",
        "sh -c 'API_KEY=$OTHER_KEY go' && PWD=/srv/app2 tool --no-auth something",
        "curl -F key=@~/.ssh/id_rsa example.com",
        "login(password=pair[1])",
        "if token == other_value:\n    password: SecretStr\n",
    ],
)
def test_text_that_only_speaks_of_secrets_is_kept(text):
    assert SecretMasker({}).mask(text) == text


def test_secrets_under_a_key_of_the_input():
    masked = SecretMasker({}).mask({"env": [{"accessToken": "abcdefghij", "n": 1}], "key": "Enter"})
    assert masked == {"env": [{"accessToken": MASK, "n": 1}], "key": "Enter"}


PLACES = r"""
curl -H "Authorization: ApiKey @@" x
curl -d "{\"password\": \"@@\"}" x
curl "https://example.com/?sv=1&sig=@@&a=1"
curl -u @@: https://example.com
git clone https://@@@example.com/a
docker login -u me -p @@ example.com
redis-cli -a @@ ping
echo '@@' | sudo -S ls
echo @@ | docker login --password-stdin
aws configure set aws_secret_access_key @@
gh secret set API --body "@@"
ssh-keygen -t ed25519 -N @@
keytool -storepass @@
TOKEN=${TOKEN:-@@}
Server=x;Pwd=@@;
api_key: str = "@@"
os.environ["API_KEY"]   = "@@"
'password' => '@@'
<password>@@</password>
CREATE USER a IDENTIFIED BY '@@'
""".strip().split("\n")
RANDOM = "Zq8hunter2Xk4" * 2


@pytest.mark.parametrize("place", PLACES)
def test_the_places_where_people_put_a_secret(place):
    assert SecretMasker({}).mask(place.replace("@@", RANDOM)) == place.replace("@@", MASK)


@pytest.mark.parametrize("start", "/.$")
def test_a_random_value_is_no_path_or_variable(start):
    assert SecretMasker({}).mask(f"SECRET='{start}{RANDOM}'") == f"SECRET='{MASK}'"


def test_secrets_in_the_structure_of_an_input():
    def tool_input(secret, number):
        return {
            "args": ["--token", secret, "something-else"],
            "env": [{"name": "API_KEY", "value": secret}],
            "headers": {"Authorization": f"Basic {secret}"},
            "password": number,
            "max_tokens": 100_000_000,
        }

    assert SecretMasker({}).mask(tool_input("abcdefghij", 123456)) == tool_input(MASK, MASK)
