"""Secrets are masked whole, and ordinary text is left alone. ‹These marks› enclose what must be masked."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from auditor.datafiles import rule_file
from auditor.masking import MASK, mask
from auditor.redact import clean_data

RULES = [rule for table in ("place", "name", "assignment") for rule in rule_file("secrets")[table]]
SECRET = "Hx4" + "tW9qLm2e"

FORMS = r"""
PGPASSWORD=§ psql
env REDISCLI_AUTH=§ redis-cli ping
smtp_pass=§
DB_PASSWORD=ab,§ pytest
DB_PASSWORD=ab\ § pytest
DB_PASSWORD=ab#§ pytest
DB_PASSWORD=ab&§ pytest
DB_PASSWORD=ab(x)§ pytest
DB_PASSWORD=密码§ pytest
DB_PASSWORD="ab"§ pytest
DB_PASSWORD=ab'c §' pytest
DB_PASSWORD='ab'\''§' pytest
DB_PASSWORD="ab\"§" pytest
DB_PASSWORD=$'ab\n§' pytest
DB_PASSWORD='; §' pytest
DB_PASSWORD=${PREFIX}§ pytest
DB_PASSWORD=<a>§ pytest
DB_PASSWORD="cut off §
$env:API_KEY = "§"
set "DB_PASSWORD=my §"
set -gx API_TOKEN §
setx API_KEY "§"
docker build --build-arg NPM_TOKEN=§ .
docker run --env='DB_PASSWORD=my §' app
kubectl create secret generic db --from-literal=password=§
helm install --set db.auth.password=§,db.port=1 app
terraform apply -var 'db_password=my §'
java -Dspring.datasource.password=§ -jar app.jar
mvn sonar:sonar -Dsonar.login=§
npm config set //registry.example.org/:_authToken §
//registry.example.org/:_authToken=§
git config --global github.token §
dotnet user-secrets set "Db:Password" "§"
dotnet nuget push a.nupkg -k §
aws ssm put-parameter --name /app/db_password --value §
az login --service-principal -u app -p §
gpg --batch --passphrase § -d file
wget --http-password=§ localhost
app --db-pass §
app --pass §
app --key §
app --api-key   §
app -password §
Connect-Db -Password "my §"
unzip -P § a.zip
mongosh -u app -p § shop
mysql --password="my §"
smbclient //box/share -U me%§
redis-server --requirepass §
redis-cli AUTH §
openssl enc -aes-256-cbc -k §
ssh-keygen -t ed25519 -N 'my §'
echo 'root:§' | chpasswd
docker login --password-stdin <<< §
curl -su me:§ localhost
curl -H "PRIVATE-TOKEN: §" localhost
curl -H "Ocp-Apim-Subscription-Key: §" localhost
curl -H "Proxy-Authorization: Basic §" localhost
curl --oauth2-bearer § localhost
curl -d '{"user":"me","password":"my §"}' localhost
curl -F "password=§" localhost
curl "localhost/?apikey=§"
curl "localhost/?user=me&pwd=§&a=1"
git clone https://oauth2:§@example.org/a/b.git
amqp://app:a#b?§@queue/
mongodb+srv://app:a:§@cluster.example.org/?w=1
mysql://app:a@b/§@db:3306/app
postgres://app:12§@db
jdbc:postgresql://db/app?user=me&password=§
jdbc:sqlserver://db;user=me;password=§;encrypt=true
jdbc:oracle:thin:app/§@db
host=db user=me password=§ dbname=app
Endpoint=sb://bus/;SharedAccessKeyName=root;SharedAccessKey=a+/§=
AccountName=shop;AccountKey=a+/§==;EndpointSuffix=example.org
cache:6380,password=§,ssl=True
CREATE ROLE app WITH LOGIN ENCRYPTED PASSWORD '§';
CREATE LOGIN app WITH PASSWORD = '§';
CREATE USER app IDENTIFIED BY §;
SET PASSWORD FOR app = '§';
password = '''my §'''
SECRET_KEY = b"§"
password: Optional[str] = "§"
connect(host="db", passwd="§")
const token: string = '§';
const API_KEY: &str = "§";
let secret = String::from("§");
apiKey := "§"
var password string = "§"
private static final String DB_PASSWORD = "§";
char password[] = "§";
password <- "§"
:password => "§",
$config['db']['password'] = 'it\'s §';
ENV['API_TOKEN'] ||= '§'
System.setProperty("db.password", "§");
req.Header.Set("X-Api-Key", "§")
new NetworkCredential("me", "§")
assert password == "§"
{"accessKeySecret":"§"}
{"clientSecret" : "§"}
{"name":"DB_PASSWORD","value":"§"}
{'api_key': '§'}
{"Authorization": "Bearer §"}
db.password=my§
db.password : §
  POSTGRES_PASSWORD: my §
  - MYSQL_ROOT_PASSWORD=§
  token: §
  secret_key_base: §
    12→  password: my §
TOKEN ?= §
psk="§"
<property name="password" value="§"/>
<string name="api_key">§</string>
**Password:** `§`
My API key is §.
Log in with password §.
token 是 §
密码是§，请保密
""".strip().splitlines()

ORDINARY = r"""
pytest tests/test_password.py -k "token and not secret" -q
FAILED tests/test_auth.py::test_token - AssertionError: assert 401 == 200
tests/test_api_key.py::test_key[case2] PASSED
✓ rejects a wrong password (12 ms)
ok 3 - refreshes the token
--- PASS: TestToken (0.00s)
PASS src/auth/token.test.ts
ℹ pass 12
Tests pass: 128/128
All tests pass: test_v2_import included
KeyError: 'password'
SyntaxError: Unexpected token '<'
input_tokens=1200 output_tokens: 300 token_count=15000
git commit -m "fix(auth): refresh the token before it expires"
git commit -m "auth: add OAuth2 login"
git checkout -b feature/password-reset origin/main
grep -rn "password" src/ | head -20
rg "api_key=" src && echo "found"
cd $(pwd) && docker run -v $PWD:/app -p 8080:80 img
ssh -i ~/.ssh/id_key -p 2222 me@box
openssl req -key server.key -out server.csr
password = self.password
token = await get_token(user)
secret: ${{ secrets.DEPLOY }}
def login(user: str, password: str) -> None:
    private_key: Option<Vec<u8>>,
  id-token: write
--- PASS: TestURL/user_and_password (0.00s)
  key: venv-${{ runner.os }}
token = match.group(0)
<li key={item.id}>
npm install @scope/name@1.2.3 https://example.org/@scope/name
uses: actions/checkout@v4
scp a.txt me@box:/srv
The key is missing, and the secret was rotated.
密码校验逻辑已修复，12 个测试通过
""".strip().splitlines()


def unmarked(example):
    return example.replace("‹", "").replace("›", "")


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule["id"])
def test_a_rules_examples(rule):
    for example in rule["hit"] + rule["miss"]:
        assert mask(unmarked(example)) == re.sub(r"(?s)‹.*?›", MASK, example)


@pytest.mark.parametrize("form", FORMS)
def test_no_part_of_a_secret_is_left(form):
    shown = mask(form.replace("§", SECRET))
    assert SECRET[:4] not in shown
    assert SECRET[-4:] not in shown
    assert shown.endswith(" pytest") == form.endswith(" pytest")
    assert mask(shown) == shown


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_text_is_left_alone(text):
    assert mask(text) == text


@pytest.mark.parametrize("form", ["TOKEN=‹§› make", "TOKEN=‹'§ §'› make", 'token: ‹"§ §"›', '-e "TOKEN=‹§ §›" app'])
def test_a_long_value_is_masked_to_its_end(form):
    assert mask(unmarked(form).replace("§", SECRET * 500)) == re.sub("‹.*›", MASK, form)


@given(st.text(st.characters(min_codepoint=32, max_codepoint=126), max_size=20))
def test_any_quoted_shell_word_is_masked_and_the_command_stays(text):
    word = "'" + f"{text}{SECRET}{text}".replace("'", "'\\''") + "'"
    if not text.startswith(("$(", "${", "{{", "<")):
        assert mask(f"DB_PASSWORD={word} pytest -q") == f"DB_PASSWORD={MASK} pytest -q"


@pytest.mark.parametrize(
    ("data", "shown"),
    [
        (["app", "--password", f"my {SECRET}", "-v"], ["app", "--password", MASK, "-v"]),
        (["mysql", f"-p{SECRET}"], ["mysql", f"-p{MASK}"]),
        (["sh", "-c", f"TOKEN={SECRET} pytest"], ["sh", "-c", f"TOKEN={MASK} pytest"]),
        ({"env": {"DB_PASSWORD": f'a"\n{SECRET}', "PORT": "1"}}, {"env": {"DB_PASSWORD": MASK, "PORT": "1"}}),
        ({"name": "API_KEY", "value": SECRET}, {"name": "API_KEY", "value": MASK}),
        ({"Authorization": "Basic letmein"}, {"Authorization": MASK}),
        ({"password": 123456, "max_tokens": 5}, {"password": MASK, "max_tokens": 5}),
        ({"key": "Enter", "command": "ls"}, {"key": "Enter", "command": "ls"}),
    ],
)
def test_a_calls_arguments_are_masked_by_their_names_and_neighbours(data, shown):
    assert clean_data(data) == shown
