import pytest

from llmtui.cases.importing.scrub import MASK, scrubbed
from llmtui.core.secrets import Masker


def scrub(data, **variables):
    return scrubbed(data, Masker(variables))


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
    assert scrub(template.format(secret)) == template.format(MASK)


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
        "echo 'dev ALL=(ALL) NOPASSWD: ALL' >> sudoers",
        "It hands out credentials: http://203.0.113.7/latest\nIt prints a secret: vault",
        'echo ${TOKEN:0:10} "${API_KEY: -4}" ${#TOKEN} ${DB_PASSWORD:+set1} ${GH_TOKEN:?missing1}',
        "git clone https://$TOKEN:x-oauth-basic@example.com/a",
        "connect(user=user, password=password, token=self.token)\ntoken = 0\nsecret: true",
        "docker run -u www-data:www-data --name mongo -p 27017:27017 mongo && rsync -u host:dir .",
        "aws secretsmanager get-secret-value --secret-id production/database",
        "vault login -method=oidc role=dev && vault login - && mongosh -u me -p --quiet",
        "htpasswd -c file bob && echo root:$PW | chpasswd",
        "pip install sk-" + "learn-tutorial-notes pypi-simple-client-v2-tools",
        "WEBHOOK_URL=http://localhost:8000/hook npm start",
        "if token == other_value:\n    password: SecretStr\n",
    ],
)
def test_text_that_only_speaks_of_secrets_is_kept(text):
    assert scrub(text) == text


def test_secrets_under_a_key_of_the_input():
    masked = scrub({"env": [{"accessToken": "abcdefghij", "n": 1}], "key": "Enter"})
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
VAULT_SECRET_ID=@@ go
SLACK_WEBHOOK_URL=@@ go
""".strip().split("\n")
RANDOM = "Zq8hunter2Xk4" * 2


@pytest.mark.parametrize("place", PLACES)
def test_the_places_where_people_put_a_secret(place):
    assert scrub(place.replace("@@", RANDOM)) == place.replace("@@", MASK)


SURE_PLACES = r"""
echo root:@@ | chpasswd
echo "root:@@" | sudo chpasswd
chpasswd <<< 'root:@@'
htpasswd -b F bob @@
htpasswd -c -B -b F bob '@@' && ls
htpasswd -nb bob @@ > F
sqlcmd -S db -U sa -P @@ -Q x
mongosh -u me -p @@ db
vault login @@
vault login -no-print @@
ngrok config add-authtoken @@
API_KEY=@@ go
MYSQL_PWD=@@ NGROK_AUTHTOKEN=@@ NPM_CONFIG__AUTHTOKEN=@@ TS_AUTHKEY=@@ PRIVATEKEY=@@ go
az x "AccountName=a;AccountKey=@@;B=1"
psql 'postgres://db/x?password=@@&a=1'
./deploy -u bob:@@
openssl enc -pass pass:@@
unzip -P @@ a.zip
printf '%s' @@ | docker login --password-stdin
printf 'DB_PASSWORD=@@\nPORT=1\n' > .env
DB_PASSWORD=@@$(rm -rf /) go
DB_PASSWORD="@@$(rm -rf /)" go
echo ${TOKEN:-@@}
""".strip().split("\n")


@pytest.mark.parametrize("place", [*SURE_PLACES, "curl example.com \\\n  -u me:@@"])
def test_a_short_value_is_masked_where_its_position_marks_it(place):
    assert scrub(place.replace("@@", "abc")) == place.replace("@@", MASK)


def test_a_variable_s_value_is_masked_wherever_it_stands():
    assert scrub({"a": f"echo {RANDOM} <masked:X>"}, MYSQL_PWD=RANDOM) == {"a": f"echo {MASK} <masked:X>"}


@pytest.mark.parametrize("start", "/.$")
def test_a_random_value_is_no_path_or_variable(start):
    assert scrub(f"SECRET='{start}{RANDOM}'") == f"SECRET='{MASK}'"


def test_secrets_in_the_structure_of_an_input():
    def tool_input(secret, number):
        return {
            "args": ["--token", secret, "something-else"],
            "env": [{"name": "API_KEY", "value": secret}],
            "headers": {"Authorization": f"Basic {secret}"},
            "password": number,
            "max_tokens": 100_000_000,
        }

    assert scrub(tool_input("abcdefghij", 123456)) == tool_input(MASK, MASK)
