import * as fc from "fast-check";
import assert from "node:assert/strict";
import { isPlainWord, redact, redactValue, scrub, Secrets } from "../../lib/sys/secrets/mod.ts";
import { SEEDED } from "../support/property.ts";
import { sandbox } from "../support/sandbox.ts";

const lines = (text: TemplateStringsArray) => text.raw[0].trim().split("\n").map((line) => line.trim());
/** Each `§` stands for the secret, and each `¶` for a line break. */
const filled = (form: string, secret: string) => form.replaceAll("§", () => secret).replaceAll("¶", "\n");

const PASSWORDS = ["swordfish", "S3CRET", "hunter2!x", "open.sesame", "0f8fad5b-d9cb-469f-a165-70867728950e"];
const CARRIERS = lines`
  psql postgres://app:§@db/shop
  git clone https://oauth2:§@git.test/a.git
  app:§@tcp(db:3306)/shop
  PGPASSWORD=§ psql
  SECRET_KEY_BASE=§ rails s
  export STRIPE_KEY='§'
  GITHUB_TOKEN_CI="§" make
  DB_PASS=§
  PASS=§ run
  $env:API_TOKEN = "§"
  setx API_TOKEN §
  set -gx API_TOKEN §
  ENV NPM_TOKEN §
  Protocol=https;AccountName=a;AccountKey=§;Suffix=b
  Endpoint=sb://a/;SharedAccessKey=§
  Server=db;Uid=sa;Pwd=§;
  //registry.test/:_authToken=§
  java -Dspring.datasource.password=§ -jar a.jar
  helm install a --set db.password=§,replicas=2
  kubectl create secret generic a --from-literal=password=§
  https://x.test/?access_token=§&a=1
  https://x.test/?next=%2F%3Ftoken%3D§
  curl -H 'Authorization: Bearer §' x
  curl -H "Authorization: token §" x
  curl -H 'X-Auth-Key: §' x
  curl -H 'X-Auth-Token: Bearer §' x
  curl -H 'PRIVATE-TOKEN: §' x
  curl -H 'Ocp-Apim-Subscription-Key: §' x
  curl -H 'Cookie: a=1; sid=§' x
  curl -b 'sid=§' x
  srv --header=X-Auth:§
  curl -u me:§ x
  curl -su me:§ x
  curl -ume:§ x
  curl 'https://x.test/?a=1&b=2' \¶  -fsSLu "me:§"
  bash -c "curl -u me:§ x"
  curl --proxy-user me:§ x
  http -a me:§ x.test
  tool --api-key §
  tool --pass=§
  tool --client-secret "§"
  keytool -list -storepass §
  Connect-Db -Password §
  ConvertTo-SecureString "§" -AsPlainText
  ["--token", "§"]
  {"token": "§"}
  {\"clientSecret\":\"§\"}
  {'password': '§'}
  os.environ["API_KEY"] = "§"
  'password' => '§',
  password: §
  - name: DB_PASSWORD¶  value: §
  <password>§</password>
  <add key="ApiKey" value="§"/>
  page.fill("#password", "§")
  machine x.test login me password §
  aws configure set aws_secret_access_key §
  npm config set //registry.test/:_authToken §
  git config --global github.token §
  gh secret set DEPLOY --body §
  echo § | docker login -u me --password-stdin
  printf '%s' "§" | helm registry login r.test --password-stdin
  echo "§" | gh auth login --with-token
  echo § | sudo -S ls
  docker login -u me --password-stdin <<< §
  gh auth login --with-token <<EOF¶§¶EOF
  docker login -u me -p §
  mysql -u app -p§ shop
  redis-cli -h db -a § ping
  sshpass -p '§' ssh box
  sqlcmd -S db -U sa -P §
  sqlplus scott/§@db
  ldapsearch -x -w § -b dc=a
  openssl pkcs12 -passin pass:§
  htpasswd -bc users me §
  vault login §
  vault operator unseal §
  cargo login §
  ngrok authtoken §
  cat <<< § | docker login --password-stdin
  kubectl create secret generic a --from-literal=db=§
  az keyvault secret set --name a --value §
  dotnet nuget push a.nupkg -k §
  poetry config http-basic.own me §
  composer config -g github-oauth.git.test §
  bundle config gems.test me:§
  mc alias set own https://s3.test me §
  rabbitmqctl add_user me §
  mysqladmin -u root password §
  xfreerdp /u:me /p:§
  jdbc:oracle:thin:scott/§@db:1521/shop
  https://hooks.slack.com/services/T01/B01/§
  mvn sonar:sonar -Dsonar.login=§
  op item get db --session §
  export OP_SESSION_acme=§
  skopeo copy --src-creds me:§ a b
  jenkins-cli -auth me:§ build a
  yarn config set npmAuthIdent me:§
  kubeadm join a:6443 --certificate-key §
  aws sts get-session-token --token-code §
  gitlab-runner register -r §
  codecov -t §
  vsce publish -p §
  vault kv put secret/app db=§
  pulumi config set --secret db §
  dotnet user-secrets set Db:Main §
  wpa_passphrase home §
  security unlock-keychain -p § login.keychain
  signtool sign /f a.pfx /p § a.exe
  snmpwalk -v2c -c § host
  smtp.login("me", "§")
  password = """§"""
  ALERT_WEBHOOK_URL=https://chat.test/§
  curl -u §: https://x.test
  curl -H 'Fastly-Key: §' x
  fly secrets set ANYTHING=§
  wrangler secret put A <<< §
  requests.get(url, auth=("me", "§"))
  CREATE LOGIN a WITH PASSWORD = N'§'
  **Password**: §
  password: |¶  §
  CREATE USER a IDENTIFIED BY '§';
  alter user a identified with caching_sha2_password by '§'
  CREATE USER a IDENTIFIED BY §;
  ALTER ROLE a WITH PASSWORD '§'
  SET PASSWORD FOR a = '§'
  -----BEGIN OPENSSH PRIVATE KEY-----¶§¶-----END OPENSSH PRIVATE KEY-----
  -----BEGIN PGP PRIVATE KEY BLOCK-----¶§
`;

const KEY = "a1B2c3D4e5F6g7H8i9J0k1L2";
const KEY_CARRIERS = lines`
  whsec_§
  ghp_§
  sk-ant-api03-§
  xoxb-1234-§
  SG.§.§
  ya29.§
  dckr_pat_§
  eyJhbGciOiJIUzI1NiJ9.§.§
  "line one\nglpat-§"
  https://hooks.slack.com/services/T01/B01/§
  https://discord.com/api/webhooks/123456789012345678/§
  https://acme.webhook.office.com/webhookb2/§/IncomingWebhook/a
  https://api.telegram.org/bot123456789:AA§§/getMe
  https://§@o1.ingest.test/2
  https://a.blob.test/c?sv=2024&sig=§
  https://maps.test/api?key=§
  srv --key §
  ANYTHING=§ run
  tool --anything §
  tool -u me -p §
  {"session": "§", "refresh": "§"}
  consul agent -encrypt=§
  sqp_§
  {"auth": "§"}
  Basic §==
  the password is §.
  Incorrect API key provided: §
  it rejected token § again
  unlabelled §§
  wJ/§+Kq7/Zx9Yw8Vu7T
`;

Deno.test("a secret is masked in each form that calls and output carry it, and masking again changes nothing", () => {
  const cases = [
    ...PASSWORDS.flatMap((secret) => CARRIERS.map((form) => [form, secret])),
    ...KEY_CARRIERS.map((form) => [form, KEY]),
  ];
  const masked = cases.map(([form, secret]) => [redact(filled(form, secret)), secret]);
  assert.deepEqual(masked.filter(([text, secret]) => text.includes(secret.slice(-5))), []);
  assert.deepEqual(masked.filter(([text]) => redact(text) !== text), []);
});

Deno.test("only the secret goes, so that JSON and commands still read as they did", () => {
  assert.equal(redact('{"token": "a \\" b", "n": 1}'), '{"token": "[redacted]", "n": 1}');
  assert.equal(redact("A_TOKEN=a,b)c npm test; ls"), "A_TOKEN=[redacted] npm test; ls");
  assert.equal(redact("curl -su 'me:a b' x && sort -u a:b"), "curl -su '[redacted]' x && sort -u a:b");
  assert.equal(redact("PASSWORD=sw0rdfish; kit in sw0rdfish"), "PASSWORD=[redacted]; kit in [redacted]");
  assert.equal(scrub("cat /home/ann/a C:\\Users\\bo\\b"), "cat ~/a ~\\b");
});

Deno.test("colour codes around or inside a secret do not hide it", () => {
  const known = new Secrets().add(["plain-words"]);
  for (const escape of ["\x1b", "\\u001b", "\\033"]) {
    const [on, off] = [`${escape}[1;32m`, `${escape}[0m`];
    assert.equal(redact(`${on}ghp_${KEY}${off}`), "[redacted]");
    assert.equal(redact(`ghp_${on}${KEY}${off}`), "[redacted]");
    assert.equal(redact(`${on}token${off}: ${on}swordfish${off}`), "token: [redacted]");
    assert.equal(known.maskKnown(`${on}plain${off}-words`), "[redacted]");
    assert.equal(redact(`${on}ok${off}`), `${on}ok${off}`);
  }
  assert.doesNotMatch(redact("\x1b]8;;https://x.test/?token=swordfish\x07link\x1b]8;;\x07"), /swordfish/);
});

Deno.test("ordinary commands and messages keep every word", () => {
  const ordinary = [
    ...lines`
      GITHUB_TOKEN=$(gh auth token) make
      curl -H "Authorization: Bearer $TOKEN" -u "$USER:$PASS" x
      echo "$TOKEN" | docker login -u me --password-stdin r.test
      API_KEY= claude -p hi
      grep -rn "token=" src | grep -v 'password:' -c
      docker run -u 1000:1000 -p 8080:80 --user root:root app
      date -u +%H:%M && git push -u origin a:b
      mysql -u app -p shop
      cargo login && vault login -method=oidc && vault operator unseal
      bundle config set path vendor && poetry config virtualenvs.create false
      sshpass -f file ssh -p 2222 box
      psql --no-password shop
      sort --key 2 && jq --sort-keys . && llm --max-tokens 100000
      tool --token-file ~/.token --private-key ./id.pem --key server1.key
      GOOGLE_APPLICATION_CREDENTIALS=/etc/gcp.json TOKEN_URL=https://x.test PWD=here run
      kubectl get secret db-1 -o yaml && gh secret list
      const token = await getToken(); let password: string; secret = config.secret
      sort_key=name primary_key=True
      SyntaxError: Unexpected token '}' at tokens.json:12:3
      invalid token: expired
      password authentication failed for user "app"
      error: Unexpected token: punc
      {"jsonwebtoken": "^9.0.2", "login": "octocat42", "session": "0f8fad5b-d9cb-469f-a165-70867728950e"}
      tmux attach --session work2 && bash --login run1.sh && journalctl -u web2 -p err
      docs get --document-id a1B2c3D4e5F6g7H8i9J0k1L2 && npm publish --access public
      CACHE_KEY=deps-v2 TOKEN_LIFETIME=3600 SECRET_BACKEND=vault COOKIE_SAMESITE=lax SITE_AUTH=disabled run
      yt-dlp --cookies cookies.txt && vault kv get secret/app && pulumi config set region west
      --- PASS: TestParse2 (0.01s)
      npm_config_registry_mirror secret_scanning_push_protection task-0f8fad5b-d9cb-469f
      git show 3f786850e387550fdab836ed7e6dc881de23001b 0f8fad5b-d9cb-469f-a165-70867728950e
      go test -run TestCheckpointV2WriteReadRoundTripWithS3Backend ./cmd/V2/Store/Backends/S3/Tests2
      sha512-a1B2c3D4e5F6g7H8i9J0k1L2a1B2c3D4e5F6g7H8i9J0k1L2==
      https://git.test/a/b/hooks/useCheckpointStore2.ts ssh://git@git.test:22/a
    `,
    "TOKEN=${TOKEN} a --password '${{ secrets.PW }}' --token <your token>",
  ];
  assert.deepEqual(ordinary.map(redact), ordinary);
});

Deno.test("in a JSON value, a key, a label or a flag marks a secret", () => {
  const call = (secret) => ({
    env: { API_TOKEN: secret, PORT: "80" },
    args: ["--password", secret, "--token", "--verbose"],
    fields: [{ name: "Password field", value: secret }, { name: "User", value: "ann" }],
    key: "Enter",
    issue_key: "shop",
  });
  assert.deepEqual(redactValue(call("swordfish")), call("[redacted]"));
  assert.deepEqual(redactValue({ password: 123456, max_tokens: 5 }), { password: "[redacted]", max_tokens: 5 });
});

Deno.test("a collected secret is masked however it is spelt", () => {
  fc.assert(
    fc.property(fc.string({ minLength: 6 }).map((text) => `Z${text}Z`), (secret) => {
      const secrets = new Secrets().addCredentials({ SHOP_ANYTHING: secret, SHOP_USERNAME: "ann" });
      const login = btoa(`ann:${secret}`).replace(/=+$/, "");
      for (const form of [secret, encodeURIComponent(secret), JSON.stringify(secret).slice(1, -1), login]) {
        assert.equal(secrets.maskKnown(`ann ${form}`), "ann [redacted]");
      }
    }),
    SEEDED,
  );
});

Deno.test("a word that may be secret is not copied to a file", () => {
  const words = [["--pass=word"], ["X-Team:word", "--header"], ["word", "--key"], ["-pword"], ["word", "-P"], [
    "word",
    "-Dsonar.login",
  ], ["word", "--session"]];
  assert.deepEqual(words.filter(([word, before]) => isPlainWord(word, before)), []);
  assert.ok(isPlainWord("--port=8080") && isPlainWord("8080", "-p") && isPlainWord("@scope/server@1.2.3", "-y"));
});

Deno.test("a note holds no secret of the environment, whatever its form", async () => {
  using box = sandbox();
  const env = { SHOP_TOKEN: "opaque77value", POSTGRES_PASSWORD: "postgres" };
  await box.run(["note", "postgres refused opaque77value"], { env });
  assert.match(box.read("docs/findings-inbox.md"), /postgres refused \[redacted\]$/m);
});
