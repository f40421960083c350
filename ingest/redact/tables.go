package redact

import (
	"strings"
	"sync"
)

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
var secretNames = map[keyKind]string{
	password: "password passwords passwd passphrase passcode pwd pass pincode cvv cvc totp otp",
	secret: "secret secrets credential credentials creds apikey apikeys appkey accesskey secretkey privatekey " +
		"privkey signingkey encryptionkey masterkey accountkey licensekey licencekey sharedkey authkey " +
		"clientkey hmackey sshkey sessionkey subscriptionkey servicekey adminkey keybase keydata mnemonic " +
		"jsessionid phpsessid sessid cardnumber creditcard ssn",
	token:         "token jwt bearer csrf xsrf assertion",
	authorization: "authorization",
	cookie:        "cookie cookies",
	ifRandom:      "auth signature sig hmac",
	inQuery:       "key code ticket session",
}

// joinedNames may also end a longer word, as in PGPASSWORD and authtoken.
var joinedNames = []string{"password", "passwd", "secret", "token", "apikey"}

const (
	// qualifiers may follow a secret's name without making it harmless.
	qualifiers = "value hash plain plaintext raw string str base hex confirmation confirm header old new prod production staging"

	// harmless words turn the name that they lead into a statement about a
	// secret (has_password, InvalidToken), or into a token that opens nothing.
	harmless = "has have is no use uses need needs require requires allow enable show skip with without " +
		"invalid bad missing expired wrong incorrect unknown unexpected weak empty malformed revoked " +
		"num max min total next page continuation pagination cancellation cancel sync resume idempotency fencing"

	// literals are values that say there is no secret.
	literals = "true false null nil none undefined yes no on off empty unset set missing required invalid expired " +
		"present absent enabled disabled include omit same-origin redacted filtered masked hidden n/a (null) [filtered] [masked]"

	// verdicts follow a colon in a sentence: "reset password: timeout".
	verdicts = "ok error failed failure denied forbidden unauthorized unauthenticated timeout eof mismatch incorrect " +
		"wrong revoked malformed unknown unavailable canceled cancelled changed updated valid weak rejected " +
		"accepted success not string str read write"

	schemes = "bearer basic token apikey api-key key jwt negotiate ntlm bot dpop splunk ssws sharedkey"

	// parameterSchemes are followed by a list, in which any part may be secret.
	parameterSchemes = "digest oauth aws aws4-hmac-sha256 hawk signature sharedaccesssignature"

	// notDomains end names that look like addresses: icon@2x.png, getty@tty1.service.
	notDomains = "png jpg jpeg gif svg webp js mjs cjs ts tsx jsx css json yaml yml xml html txt log jar tgz gz " +
		"patch service socket timer slice scope mount target"
)

// A finder names one of the scanner's methods. A table of the methods themselves
// would move the scanner to the heap, at a cost to every call.
type finder uint8

const (
	findFormat finder = iota
	findJWT
	findBearer
	findBasic
	findBegin
	findIdentified
	findCurl
	findMySQL
	findLogin
	findValue
	findName
)

// phrases are the whole words, in any case, that can announce a secret.
var phrases = [...]string{
	findBearer:     "bearer",
	findBasic:      "basic",
	findBegin:      "begin",
	findIdentified: "identified",
	findCurl:       "curl",
	findMySQL:      "mysql mysqldump",
	findLogin:      "sshpass docker",
	findValue:      "value",
	findName:       "password passwd passphrase pass secret token key apikey",
}

// An opener is a prefix or a phrase, with what to do on meeting it.
type opener struct {
	text   string
	finder finder
	format *format
}

// An index is the tables in the form that the scanner reads.
type index struct {
	starts  trigrams // how openers begin
	endings trigrams // how the names of secrets end
	openers map[uint16][]opener
	names   map[string]keyKind
}

var tables = sync.OnceValue(newIndex)

func newIndex() *index {
	x := &index{openers: map[uint16][]opener{}, names: map[string]keyKind{}}
	add := func(texts string, find finder, f *format) {
		for text := range strings.FieldsSeq(texts) {
			x.starts.add(text)
			n := trigram(text[0], text[1], text[2])
			x.openers[n] = append(x.openers[n], opener{text, find, f})
		}
	}
	add("eyJ", findJWT, nil) // {" in base64
	for i := range formats {
		add(formats[i].prefixes, findFormat, &formats[i])
	}
	for find, words := range phrases {
		add(words, finder(find), nil)
	}
	for kind, names := range secretNames {
		for word := range strings.FieldsSeq(names) {
			x.names[word] = kind
			x.endings.add(word[len(word)-3:])
		}
	}
	for word := range strings.FieldsSeq(qualifiers) {
		x.endings.add(word[len(word)-3:])
	}
	return x
}

// listed reports whether word, in any case, is in a list separated by spaces.
func listed(list, word string) bool {
	for list != "" {
		var entry string
		entry, list, _ = strings.Cut(list, " ")
		if len(entry) == len(word) && strings.EqualFold(entry, word) {
			return true
		}
	}
	return false
}
