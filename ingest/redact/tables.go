package redact

import "strings"

// A format is a family of keys that can be told by how they start.
type format struct {
	prefixes string    // separated by spaces; kept in the output
	body     charClass // what follows the prefix
	minimum  int       // the shortest body that is taken for a key
}

const urlSafe = alnum | joiner

var formats = []format{
	{"AKIA ASIA ABIA ACCA", upper | digit, 16},                                       // AWS
	{"AIza ya29. GOCSPX-", name, 20},                                                 // Google
	{"LTAI", alnum, 16},                                                              // Alibaba Cloud
	{"ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", urlSafe, 16},                            // GitHub
	{"glpat- glptt- glrt- gldt- glcbt-", name, 16},                                   // GitLab
	{"xoxa- xoxb- xoxc- xoxe- xoxp- xoxr- xoxs- xapp-", urlSafe, 10},                 // Slack
	{"sk_live_ sk_test_ rk_live_ rk_test_ pk_live_ whsec_", urlSafe | plusSlash, 6},  // Stripe
	{"sk- gsk_ xai- pplx- hf_ r8_", urlSafe, 20},                                     // model providers
	{"npm_ dckr_pat_ rubygems_ AKCp", alnum, 24},                                     // package registries
	{"pypi-", urlSafe, 48},                                                           // PyPI
	{"SG.", name, 30},                                                                // SendGrid
	{"shpat_ shpca_ shppa_ shpss_ sq0atp- sq0csp-", urlSafe, 20},                     // Shopify, Square
	{"dop_v1_ doo_v1_ dor_v1_ dapi sbp_ lin_api_ ntn_", alnum, 30},                   // DigitalOcean, Databricks, Supabase, Linear, Notion
	{"hvs. hvb. hvr. dp.pt. dp.st. tskey- AGE-SECRET-KEY-", name, 20},                // Vault, Doppler, Tailscale, age
	{"glsa_ glc_ sntrys_ sntryu_ NRAK- PMAK- ATATT3", urlSafe | plusSlash, 20},       // Grafana, Sentry, New Relic, Postman, Atlassian
	{"hooks.slack.com/services/ discord.com/api/webhooks/", urlSafe | plusSlash, 16}, // webhooks
	{"LS0tLS1CRUdJTi", alnum | plusSlash | padding, 40},                              // a PEM file, in base64
}

// secretNames lists the last words of the names of secrets. Two words are
// written as one: "apikey" stands for api_key, apiKey and X-Api-Key.
var secretNames = map[kind]string{
	password: "password passwords passwd passphrase passcode pwd pass pw pword psw pswd passwort pincode cvv cvc totp otp psk " +
		"storepass keypass srcstorepass deststorepass requirepass masterauth bindpw rootpw dbpass sshpass " +
		"kennwort senha contrasena wachtwoord depasse motdepasse haslo parola seedphrase recoveryphrase securityanswer secretanswer",
	secret: "secret secrets credential credentials creds apikey apikeys appkey accesskey secretkey privatekey " +
		"privkey signingkey encryptionkey masterkey accountkey licensekey licencekey sharedkey authkey unsealkey " +
		"clientkey hmackey sshkey sessionkey subscriptionkey servicekey adminkey keybase keydata stringdata mnemonic secretid " +
		"jsessionid phpsessid sessid cardnumber creditcard ssn authcode authorizationcode recoverycodes backupcodes codeverifier " +
		"consumerkey deploykey tlskey sslkey functionskey functionkey writekey ingestkey ingestionkey integrationkey applicationkey " +
		"developerkey serverkey webhookkey jwtkey aeskey cryptokey cipherkey decryptionkey recoverykey activationkey " +
		"storagekey accesscode securitycode verificationcode resetcode mfacode otpcode smscode logincode recoverycode backupcode " +
		"invitecode activationcode devicecode pepper githubpat gitlabpat",
	token:         "token jwt bearer csrf xsrf",
	authorization: "authorization",
	cookie:        "cookie cookies",
	ifMixed:       "auth sessionid sid tokens pin pat community",
	ifLong:        "signature sig hmac session assertion",
	inQuery:       "key code ticket appid",
}

// foreignNames are "password" and "key" in letters that the scanner does not read as words.
var foreignNames = strings.Fields("contraseña Contraseña hasło Hasło şifre Şifre lösenord Lösenord пароль Пароль 密码 密碼 密钥 口令 パスワード 비밀번호")

// joinedNames may also end a longer word, as in PGPASSWORD and authtoken.
var joinedNames = []string{"password", "passwd", "secret", "token", "apikey"}

var (
	// qualifiers may follow a secret's name without making it harmless.
	qualifiers = setOf("value hash digest plain plaintext raw string str base hex confirmation confirm pem enc encoded encrypted text header old new prod production staging")

	// harmless words turn the name that they lead into a statement about a
	// secret (has_password, InvalidToken), or into a token that opens nothing.
	harmless = setOf("has have is no use uses need needs require requires allow enable show skip without ask " +
		"invalid bad missing expired wrong incorrect unknown unexpected weak empty malformed revoked " +
		"num max min total next page continuation pagination cancellation cancel sync resume idempotency fencing")

	// descriptions end the names of those members of a secret's object that only tell about it.
	descriptions = setOf("name namespace id type kind path file version provider source length count status error message reason " +
		"user username method scope scopes domain host port region arn ref at in expires expiry expiration ttl created updated issuer")

	// literals are values that say there is no secret.
	literals = setOf("true false null nil none undefined yes no on off empty unset set missing required invalid expired " +
		"present absent enabled disabled include omit same-origin redacted filtered masked hidden n/a (null) [filtered] [masked]")

	// reasons are words that say how something went, as in NotFound and invalid_grant.
	reasons = setOf("ok error err exception failed failure denied forbidden unauthorized unauthenticated timeout eof mismatch incorrect " +
		"wrong revoked malformed unknown unavailable canceled cancelled valid weak rejected refused exceeded exhausted expired " +
		"success not no invalid missing bad unsupported throttled throttling internal conflict unreachable required disabled locked")

	// commonWords stand after "password" or "token" in a sentence. Those that end as wordEndings do need no listing.
	commonWords = setOf("a an the and or but nor for from to of in on at by as if is are was were be been has have had does do did can cannot can't " +
		"could may must should will would won't doesn't isn't it its this that these those than then too very now still yet only also again already " +
		"with without within via into after before because since while when where which until per against instead about over your my their our " +
		"user users username email name id host port database account client server login logout auth access admin role file path field fields " +
		"flag option parameter argument input prompt header request requests response body value values type format length size count limit " +
		"policy policies rules strength history hash hashes reset resets change changes update updates check checks verify refresh renew " +
		"expiry expires lifetime store storage cache manager provider providers service endpoint bucket grant scope found match matches " +
		"short long blank correct sent given known unchanged stale old new good strong secure insecure mandatory necessary optional " +
		"string str int bytes read write get put create delete contains contain needs requires fails attempt attempts retry recovery " +
		"mismatches interface lookup exchange support supports provided plugin method mode entry keyboard unable resource deadline context " +
		"permission permissions credentials data key keys phone address code status challenge callback command database encoder handler " +
		"validator generator controller middleware successful helper please see try use used first last next dial open parse decode fetch load")

	// schemes lead the value of an Authorization header. Those of the second set
	// are followed by a list, in which any part may be secret.
	schemes     = setOf("bearer basic token apikey api-key key jwt negotiate ntlm bot dpop splunk ssws sharedkey")
	listSchemes = setOf("digest oauth aws aws4-hmac-sha256 hawk signature sharedaccesssignature")

	// idNames end the names of values that look random and open nothing.
	idNames = setOf("id ids uid uuid guid rid cid reqid requestid traceid spanid trace traceparent span request req correlation commit container " +
		"sha h hash digest checksum md etag integrity fingerprint cursor version revision")

	// notDomains end names that look like addresses: icon@2x.png, getty@tty1.service.
	notDomains = setOf("png jpg jpeg gif svg webp js mjs cjs ts tsx jsx css json yaml yml xml html txt log jar tgz gz " +
		"patch service socket timer slice scope mount target")
)

// wordEndings mark a word as part of a sentence.
var wordEndings = strings.Fields("ed ing tion sion tions ly ment ments able ible ity ive ous ance ence ure")

// commands lists programs by the option that takes their password. In a pattern,
// ␣ is the gap between two arguments, on a command line or in an argv list.
var commands = []struct{ programs, option string }{
	{"redis-cli valkey-cli keydb-cli", `-a␣`},
	{"mysql mysqldump mysqladmin mysqlimport mariadb mariadb-dump 7za unrar", `-p`},
	{"sshpass login twine mongo mongosh mongodump mongorestore mongoexport mongoimport cqlsh rabbitmqadmin useradd", `-p␣`},
	{"sqlcmd bcp osql isql", `-P`},
	{"lftp", `-u␣[^\s"',]+,`},
	{"sqlcmd bcp osql isql ipmitool mosquitto_pub mosquitto_sub zip unzip", `-P␣`}, //nolint:misspell // the broker's name
	{"ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami", `-w␣`},
	{"curl http smbclient rpcclient etcdctl", `(?:-[a-zA-Z]*[uU]|-a|--user|--proxy-user)(?:␣|=)?["']?[^\s:%"'/-][^\s:%"'/]*[:%]`},
	{"sqlplus sqlldr expdp impdp rman", `(?:userid=)?\w+/`},
	{"vault", `(?:login|unseal)␣`},
	{"htpasswd", `-\w*b\w*␣[^\s"']+␣[^\s"']+␣`},
	{"rabbitmqctl", `(?:add_user|change_password|authenticate_user)␣[^\s"']+␣`},
	{"openssl", `-[kK]␣`},
	{"ssh-keygen", `-[NP]␣`},
	{"snmpwalk snmpget", `-[cAX]␣`},
}

const (
	quoted   = `(?:"[^"]*"|'[^']*')`
	argument = `\s*(?:` + quoted + `|[^\s,()"']+)\s*,\s*`
)

// phrases lists words with what stands between them and a secret. Where a pattern
// has a group, that is the secret.
var phrases = []struct {
	words, pattern string
	kind           kind
}{
	{"identified", `(?i) (?:with \S+ )?(?:by|as) (?:password )?`, token},
	{"thin oci", `:\w+/([^\s"]+)@`, password},
	{"echo printf", ` (?:-n )?["']?([^|"']+?)["']? ?\|[^|;]*(?:password-stdin|passwd|with-token|sudo -S)`, password},
	{"literal", `[= ][\w.-]+=`, token},
	{"convertto-securestring", ` (?:-String )?`, inCall},
	{"net", ` use .*?/(?i:user):\S+ ([^\s/"]+)`, password},
	{"credentials credential creds", `:? \(?["']?\w[\w.@-]*[/:]([^\s/"'),;]+)(?:[\s"'),;]|$)`, password},
	{"login logon", ` as [\w.@-]+/([^\s/"]+)`, ifMixed},
	{"reset invite invites invitation invitations activate magic-link verify-email confirm-email", `/([\w-]+)`, ifMixed},
	{"connect conn", ` \w+/([^\s"/]+)@\w`, password},
	{"setuser", `(?: \S+)+? >`, password},
	{"bearer", `[ +]`, ifNoWord},
	{"pdo", `(?:->__construct)?\(` + argument + argument, inCall},
	{"mysqli mysqli_connect mysql_connect getconnection ldap_bind ftp_login", `(?:->__construct)?\(` + argument + argument, inCall},
	{"login authenticate httpbasicauth httpdigestauth basicauth setbasicauth networkcredential simple_bind_s", `\(` + argument, inCall},
	{"auth basic_auth http_auth", `\s*[=:]\s*[(\[]` + argument, inCall},
}
