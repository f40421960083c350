package redact

import (
	"encoding/base64"
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"
)

// Keys are assembled here so that no scanner takes this file for a leak.
const (
	random = "q7Zp2Lx9" + "Vb4Nc8Rt" + "1Ks6Wd3F" + "h5Jm0GyU" + "a2Ee"
	hex32  = "9f86d081" + "884c7d65" + "9a2feaa0" + "c55ad015"
	jwt    = "eyJ" + "hbGciOiJIUzI1NiJ9." + "eyJzdWIiOiIxIn0." + random
	begin  = "-----BEGIN RSA " + "PRIVATE KEY-----"
	finish = "-----END RSA " + "PRIVATE KEY-----"
)

// In these cases «» surround what must become Mark.
var secretCases = []string{
	"Authorization: Bearer «" + jwt + "» rejected",
	"authorization: bearer «abcdef»",
	"Authorization: «" + hex32 + "»",
	"Proxy-Authorization: Basic «dTpw»",
	`Authorization: Digest «username=bob, response=6629fa»`,
	"sent Bearer «abc123def456» upstream",
	"sent Basic «" + base64.StdEncoding.EncodeToString([]byte("bob:hunter2")) + "» upstream",
	"headers map[Accept:[*/*] Authorization:[Bearer «abcdef»] X-Api-Key:[«k3y»]]",
	`{"Authorization":["Bearer «abcdef»"],"Accept":["*/*"]}`,
	"Cookie: «sid=abc; theme=dark» from 10.0.0.1",
	"bad token «" + jwt + "».",
	"key AKIA«" + "IOSFODNN7EXAMPLE» denied",
	"signed with «" + random + "Zx/9» at noon",
	"using ghp_«" + random + "»",
	"using sk_live_«" + random[:24] + "»",
	"using sk-«proj-" + random + "»",
	"using xoxb-«<num>-<num>-abcdefgh»",
	"https://hooks.slack.com/services/«T01/B02/" + random + "»",
	begin + "\n«" + random + "\n" + random + "»\n" + finish + "\nnext",
	begin + " «" + random + "»",
	`{"key":"` + begin + `\n«` + random + `»\n` + finish + `\n","a":1}`,
	`{"key":"` + begin + `\n«` + random + `»","a":1}`,
	"12:00:01 «" + random + random[:28] + "»",
	"postgres://app:«s3cr3t»@db:5432/shop",
	"redis://:«p@ss/w#rd»@cache/0",
	"amqp://guest:«12345»@mq",
	"https://«" + hex32 + "»@errors.example.com/4",
	`{"dsn":"mysql:\/\/app:«pw»@db\/x"}`,
	"open app:«s3cr3t»@tcp(db:3306)/shop",
	"password=«hunter2» user=bob",
	"password=«a,b&c;d!» user=bob",
	"login(password=«hunter2», user=bob)",
	`password="«two words»" user=bob`,
	`a 5" disk password="«two words»"`,
	"password: «swordfish»",
	"password: «hunter2» was rejected",
	"db.password = «swordfish»",
	"Server=db;User Id=sa;Password=«Pa55!»;Initial Catalog=x",
	"DSN=x;UID=sa;PWD=«Pa55»;",
	"{'password': '«it\\'s»', 'user': 'bob'}",
	`{:password=>"«x1y»"}`,
	"user[password]=«x1y»&next=1",
	"<password>«x1y»</password>",
	"DB_PASS=«x1y»\nPGPASSWORD=«abc»\nHOME=/root\nSECRET_KEY_BASE=«abc»\nSTRIPE_KEY=«" + hex32 + "»",
	"DB_PASSWORD_2=«abc» newPassword=«abc» password_hash=«abc»",
	"AWS_SECRET_ACCESS_KEY=«" + random + "/+ab»",
	"//registry.example.com/:_authToken=«abc-def»",
	"X-Api-Key: «abcdef»",
	"invalid API key: «a1b2c3d4»",
	"token: «a8Kx2mQ»",
	"token «" + hex32 + "» expired",
	"login with password «hunter2» failed",
	"'«swordfish»' is not a valid password", "«Qw7zebraXk92» is not a valid API key.", `using "«sword fish»" as the password for bob`,
	"using «swordfish» as password", "login with credentials bob/«swordfish» failed", "bad creds (bob:«swordfish»)", "login as bob/«Qw7zebraXk92» failed",
	`{"keys":["password","user"],"values":["«swordfish»","«bob»"],"n":"x"}`, `columns=['id', 'api_token'] rows=[[1, '«abcdef»']]`,
	"Invalid value '«swordfish»' for property spring.datasource.password", "Duplicate entry '«swordfish»' for key 'users.api_token'",
	"Field error on field 'password': rejected value [«swordfish»]", "Key (api_key)=(«swordfish») already exists.",
	"password: String should have 20 characters [type=string_too_short, input_value='«swordfish»', input_type=str]",
	`{"loc":["body","password"],"msg":"too short","input":"«swordfish»"}`, "binding parameter [password] as [VARCHAR] - [«swordfish»]",
	"contraseña=«swordfish»", "密码: «swordfish»", `{"пароль":"«swordfish»"}`, "senha: «swordfish»", "mot_de_passe=«swordfish»",
	"Your verification code is «482913»", "Unseal Key 1: «Qw7zebraXk92»", "consumer_key=«swordfish»", "privateKeyPem=«swordfish»", "clientSecretB64=«swordfish»",
	"GET /password-reset/«Qw7zebraXk92» 500", "ACL SETUSER bob on >«swordfish» ~*", "sqlcmd -U sa -P«swordfish»", "connect scott/«swordfish»@orcl",
	"withPassword(«Qw7zebraXk92»)", "password | «Qw7zebraXk92»", "enable secret 5 «Qw7zebraXk92»", `password <- "«Qw7zebraXk92»"`,
	"Access token expired: «Qw7zebraXk92»", `{"k":"password","v":"«Qw7zebraXk92»"}`, "Setting DB_PASSWORD to «swordfish»", "password is incorrect: «swordfish»",
	"the password is '«open sesame»'",
	"run --password «swordfish» --verbose",
	"run --api-key=«abc» --verbose",
	"curl -H 'X-Auth-Token: «a1b2c3»' -u bob:«swordfish» https://example.com",
	"mysql -u root -p«swordfish» shop",
	"docker login -u bob -p «swordfish»",
	"CREATE USER bob IDENTIFIED BY '«swordfish»'",
	`{"password":"«a\"b\\»","n":1}`,
	`{"clientSecret": "«x»", "access_token": "«abcdef»"}`,
	`{"msg":"body {\"password\":\"«a\\\"b»\",\"n\":1}"}`,
	`{"msg":"password=«abc»","n":1}`,
	`{"msg":"password='«abc»","n":1}`,
	`{"msg":"env:\nTOKEN=«abcdef»\nHOME=/root\nghp_«` + random + `»"}`,
	`{"secrets":{"name":"db","primary":"«abc»","n":1,"replica":"«def»"}}`,
	`[{"name":"DB_PASSWORD","value":"«abc»"},{"name":"HOME","value":"/root"}]`,
	"https://b.example.com/o?X-Amz-Credential=«AK%2F2026»&X-Amz-Expires=60&X-Amz-Signature=«" + hex32 + "»",
	`{"url":"/o?sv=1\u0026sig=«` + random + `%3D»\u0026se=2"}`,
	"/maps?key=«" + random + "»&q=1",
	"/login?next=%2Fa%3Ftoken%3D«abcdef»%26b%3D1",
	"using \x1b[31mghp_«" + random + "»",
	"\x1b[31mpassword\x1b[0m=«abc»",
	"\x1b[36mtoken=\x1b[0m«abcdef» n=1",
	`{"log":"{\"m\":\"password\\u001b[0m=«abc»\"}"}`,
	"the call with «" + random + "» failed",
	"the call with «" + strings.ToLower(random) + "» failed",
	"login with password «swordfish» failed",
	"secret: «swordfish»",
	"InvalidToken: «" + random + "»",
	"['pg_dump', '--password', '«x»', 'shop']",
	"run --pass «x» shop",
	`{"argv":["redis-cli","-h","db","-a","«swordfish»","ping"]}`,
	`{"secret": {"value": "«x»"}}`,
	`{"credentials":[{"user":"bob","keys":{"a":["«abc»"]}}],"n":"abc"}`,
	"/o?sv=1&sig=«abcdefghij»&se=2",
	`{"msg":"tried «sword fish», then /?q=«sword%20fish»","password":"«sword fish»"}`,
	"mail to <«jane.doe+tag@example.co.uk»>, '«o'neil@163.com»' and «josé@example.com».",
	`{"msg":"to\n«bob@example.com»","url":"/u?e=«bob%40example.com»"}`,
}

var ordinary = []string{
	"token expired for user Ab12Cd34Ef", "refresh token failed: OAuth2Exception", "token invalid, Base64Decoder gave up", "token expired id=Ab12Cd34Ef",
	`unexpected token: expected ',' got '}'`, "密码错误", "connection reset by peer", "test_shell[pwd] \x1b[32mPASSED\x1b[0m", "secret not found in 'default'", "missing 'name' in secret store",
	"'strict' is not a valid password policy", "'while' is not a valid token", "this is not a valid password", "bob is missing a password",
	"read credentials /etc/app/creds.json", "credentials https://example.com/a", `{"keys":["id","user"],"values":["7","bob"]}`,
	"secret: NotFound", "secret: AccessDenied", "secret=ResourceExhausted", "refresh token: invalid_grant", "refresh token: ECONNREFUSED",
	"get credentials: NoCredentialProviders", `{"token":"invalid_grant"}`, "read password for user bob: dial tcp: timeout",
	`password authentication failed for user "app"`, "Access denied for user 'app'@'db' (using password: YES)", "the password is too short",
	"Failed password for invalid user admin from 10.0.0.1 port 22 ssh2", "login with password failed", "service token rejected",
	`missing fields ["username", "password", "email"]`, `{"grant_type":"password","user":"bob"}`, `{"password":["is too short"]}`,
	"WRONGPASS invalid username-password pair or user is disabled", "NOAUTH Authentication required", "ERR AUTH <password> called without any password",
	`null value in column "password" violates not-null constraint`, "password must contain uppercase letters", "password complexity requirements not met",
	"GITHUB_TOKEN environment variable is not set", "KeyError: 'API_TOKEN'", "token signature is invalid: crypto/rsa: verification error",
	"POST /webhooks/stripe/notifications 500", "ssh -p 2222 host", "mysql -P 3306 -p shop", "auth=ldap auth: timeout", "PASS src/a.test.js",
	`duplicate key value violates unique constraint "users_pkey"`, "Unexpected token u in JSON at position 0", "secret db-creds not found",
	"x-amz-request-id: " + random, `{"requestId":"` + random + `"}`, "charge ch_" + random[:24], "01ARZ3NDEKTSV4RRFFQ69G5FAV",
	"at com.acme.auth.TokenService.getToken(TokenService.java:42)", "token bucket exhausted", "Invalid credentials: Username or password is wrong",
	"", "token expired", "invalid password for user bob", "tokens=512 max_tokens=4096 token=17",
	"TokenExpiredError: jwt expired", "InvalidToken: user42 is gone", `{"InvalidPassword":4100}`,
	"failed to refresh token: context deadline exceeded", "get token: oauth2: cannot fetch token: 401 Unauthorized",
	"reset password: user not found", "check password: mismatch", "read secret: kube-system/db-creds",
	`secret "db-creds-7f9c8d6b5d-x2" not found`, `unexpected token: "while"`, "Unexpected token '<' at 1:2",
	"authorization: denied for role admin", "missing Bearer token in request", `Bearer realm="api"`, "basic authentication failed",
	"password= user=bob", "has_password=abc password=null token=*** secret=${DB_SECRET}", "if password == other", "auth::token::parse",
	`{"password":null,"token":true,"secret":"","auth":{"user":"bob"},"token_type":"Bearer"}`,
	`{"msg":"enter password:","n":"x"}`, "nextPageToken=abc123", "cache key=" + hex32, "code=ECONNREFUSED",
	"--- PASS: TestLogin2 (0.01s)", "pass=12 fail=0", "PWD=/home/bob", "signature=3f9a1c07d2b4",
	"commit " + hex32 + hex32[:8], "trace_id=" + hex32, "sha256:" + hex32 + hex32,
	"left-pad@1.2.3 @scope/pkg@2.0.0-beta.rc icon@2x.png getty@tty1.service Foo@1a2b3c", "git@github.com:org/repo.git",
	"ssh://deploy@build.example.com/repo", "http://registry:4873/@scope/pkg", "http://[::1]:80/@a", "sk-learn-model-registry-loader",
	"npm_config_user_agent=npm", "AbstractSingletonProxyFactoryBean2Config", "src/main/java/com/Shop2/OrderServiceImpl",
	"password=<id> Bearer <id> token: <str> sk_live_<id> http://<id>:<num>/a@b", "Bearer " + Mark, "2026-03-09T20:47:03Z 100% done",
}

func split(c string) (text, want string, secrets int) {
	text = strings.NewReplacer("«", "", "»", "").Replace(c)
	for {
		before, rest, found := strings.Cut(c, "«")
		if want += before; !found {
			return text, want, secrets
		}
		_, c, _ = strings.Cut(rest, "»")
		want += Mark
		secrets++
	}
}

func TestTextDropsSecrets(t *testing.T) {
	for _, c := range secretCases {
		text, want, secrets := split(c)
		if got, hits := Text(text); got != want || hits != secrets {
			t.Errorf("Text(%q)\n got %q, %d hits\nwant %q, %d hits", text, got, hits, want, secrets)
		}
	}
}

func TestTextDropsSecretsInsideJSON(t *testing.T) {
	for _, c := range secretCases {
		if strings.Contains(c, "<num>") {
			continue // a template is never JSON
		}
		line, _ := json.Marshal(map[string]string{"msg": strings.NewReplacer("«", "", "»", "").Replace(c)})
		got, _ := Text(string(line))
		var record struct{ Msg string }
		if err := json.Unmarshal([]byte(got), &record); err != nil {
			t.Errorf("%s became %s: %v", line, got, err)
		}
		if _, _, secrets := split(c); strings.Count(record.Msg, Mark) != secrets {
			t.Errorf("%s became %s, want %d marks", line, got, secrets)
		}
	}
}

func TestTextQuotesASecretNumber(t *testing.T) {
	if got, _ := Text(`{"password":123456,"n":1}`); got != `{"password":"[REDACTED]","n":1}` {
		t.Errorf("got %s", got)
	}
}

func TestTextLeavesOrdinaryText(t *testing.T) {
	for _, text := range ordinary {
		if got, hits := Text(text); got != text || hits != 0 {
			t.Errorf("Text(%q) = %q, %d hits", text, got, hits)
		}
	}
}

func TestField(t *testing.T) {
	for _, c := range []struct{ key, value, want string }{
		{"password", "two words", Mark},
		{"request.headers.Authorization", "Bearer abc", "Bearer " + Mark},
		{"headers.x-api-key.0", "abc", Mark},
		{"secrets.db", "abc", Mark},
		{"secret.name", "db", "db"},
		{"MAPS_KEY", hex32, Mark},
		{"key", hex32, hex32},
		{"user", "bob@example.com", Mark},
		{"token_count", "123456", "123456"},
		{"password", "", ""},
		{"password", Mark, Mark},
	} {
		got, hits := Field(c.key, c.value)
		if got != c.want || (hits > 0) != (got != c.value) {
			t.Errorf("Field(%q, %q) = %q, %d hits; want %q", c.key, c.value, got, hits, c.want)
		}
	}
}

func TestArguments(t *testing.T) {
	got := Arguments([]string{"/usr/bin/mysql", "-u", "a b", "-pabc", "--token", "abcdef", "<shop>"})
	if want := "/usr/bin/mysql|-u|a b|-p[REDACTED]|--token|[REDACTED]|<shop>"; strings.Join(got, "|") != want {
		t.Errorf("got %q, want %s", got, want)
	}
}

func TestPrintable(t *testing.T) {
	for text, want := range map[string]string{
		"plain, café, 日本":                    "plain, café, 日本",
		"\x1b[31mred\x1b[0m\x1b[2J":          "red",
		"a\x1b]0;title\ab\x1b]8;;url\x1b\\c": "abc",
		"a\x1b]0;never ended":                "a\ufffd]0;never ended",
		"a\r\nb\tc\u2028d":                   "a b c d",
		"a\u202eb\x00\x7f\u009b\U000e0041":   "a\ufffdb\ufffd\ufffd\ufffd\ufffd",
		"a\xffb":                             "a\ufffdb",
	} {
		if got := Printable(text); got != want {
			t.Errorf("Printable(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestClip(t *testing.T) {
	for size, want := range map[int]string{9: "ab日cdef", 8: "ab日…", 7: "ab…", 3: "…", 2: ""} {
		if got := Clip("ab日cdef", size); got != want {
			t.Errorf("Clip to %d = %q, want %q", size, got, want)
		}
	}
}

func FuzzText(f *testing.F) {
	for _, c := range append(ordinary, secretCases...) {
		text, _, _ := split(c)
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		quoted, _ := json.Marshal(map[string]string{"msg": text})
		for _, text := range []string{text, string(quoted)} {
			clean, hits := Text(text)
			if (hits == 0) != (clean == text) {
				t.Errorf("%q became %q with %d hits", text, clean, hits)
			}
			if again, _ := Text(clean); again != clean {
				t.Errorf("%q became %q, then %q", text, clean, again)
			}
			if json.Valid([]byte(text)) && !json.Valid([]byte(clean)) {
				t.Errorf("%s became %s, which is not JSON", text, clean)
			}
			if utf8.ValidString(text) && !utf8.ValidString(clean) {
				t.Errorf("%q became %q, which is not UTF-8", text, clean)
			}
		}
		shown := Printable(text)
		if !utf8.ValidString(shown) || strings.ContainsAny(shown, "\x1b\n\r\u202e") || Printable(shown) != shown {
			t.Errorf("Printable(%q) = %q", text, shown)
		}
	})
}

func BenchmarkText(b *testing.B) {
	for _, c := range []struct{ name, text string }{
		{"value", "checkout-7f9c8"},
		{"template", "charge <id> timed out after <duration> on attempt <num>"},
		{"line", `{"ts":"2026-03-09T20:47:03.120Z","level":"error","service":"checkout","message":"charge ord_8Kx2mQ timed out","trace_id":"` + hex32 + `"}`},
		{"secret", "login failed for bob@example.com with password=hunter2"},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				Text(c.text)
			}
		})
	}
}

func BenchmarkField(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		Field("request.tenant", "t-481")
	}
}

// BenchmarkRepeats shows that no finder makes a scan quadratic.
func BenchmarkRepeats(b *testing.B) {
	for _, unit := range []string{"token:/", "sk-", "<password>", "://a:", "a@", `"secret":{`, "curl -u ", "?key=", `\`, "token: '", "cookie:a; ", `"token":1`, "Authorization: Digest "} {
		text := strings.Repeat(unit, 1<<20/len(unit))
		b.Run(unit, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				Text(text)
			}
		})
	}
}
