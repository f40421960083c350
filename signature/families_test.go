package signature_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/signature"
)

func leavesOf(level ingest.Level, messages []string) []signature.Leaf {
	leaves := make([]signature.Leaf, len(messages))
	for i, m := range messages {
		leaves[i] = signature.Leaf{Level: level, Template: mask(m)}
	}
	return leaves
}

// templates returns the different templates that messages are grouped under, sorted.
func templates(level ingest.Level, messages []string) []string {
	found := map[string]bool{}
	for _, s := range signature.Families(leavesOf(level, messages)) {
		found[s.Template] = true
	}
	return slices.Sorted(maps.Keys(found))
}

// each returns format with each of the values, which are separated by bars.
func each(format, values string) []string {
	var messages []string
	for v := range strings.SplitSeq(values, "|") {
		messages = append(messages, strings.ReplaceAll(format, "%s", v))
	}
	return messages
}

const people = "okonkwo|thandiwe|ragnar|ximena|bartek|ingrid|siobhan|tariq"

var oneMessage = []struct {
	name     string
	messages []string
	want     string
}{
	{"user names", each("user %s not found", people), "user <name> not found"},
	{"two user names after a key", each("login failed user=%s", "ragnar|ximena"), "login failed user=<name>"},
	{"common given names", each("%s is not allowed", "alice|bob|ragnar"), "<name> is not allowed"},
	{"a name beside ids", each("no session for %s", "u123|ragnar"), "no session for <name>"},
	{"names in two places", []string{"transfer from alice to bob", "transfer from carol to dave", "transfer from erin to frank"}, "transfer from <name> to <name>"},
	{"regions", each("quota exceeded in %s", "eu-west|us-east|ap-south|frankfurt"), "quota exceeded in <name>"},
	{"units", each("gave up after %s", "200ms|5s|1.5 seconds|2m3s|700"), "gave up after <duration>"},
	{"IPv4 and IPv6", each("peer %s left", "10.0.0.1|2001:db8::7|[::1]:80|db.example.com"), "peer <addr> left"},
	{"hex that is all digits or all letters", each("object %s lost", "1a2b3c4d|12345678|deadbeef"), "object <id> lost"},
	{"a list of numbers", each("bad rows [%s] skipped", "|1|1, 2|1,2,3,4"), "bad rows [<list>] skipped"},
	{"a list of ids", each("evicting %s now", "a1|a1 b2|a1, b2, 33"), "evicting <id>… now"},
	{"a list of quoted values", each("unknown keys %s", `"a"|"a", "b"|"a", "b", "c"`), `unknown keys "<str>"`},
	{"a list of words", each("missing columns: %s", "name|name, email|email, phone, city, street"), "missing columns: <list>"},
	{"a list of words in brackets", each("missing [%s]", "name|name, email|phone, city, street"), "missing [<list>]"},
	{"a Go slice of words", each("no quorum among [%s]", "oak|oak elm|oak elm ash"), "no quorum among [<list>]"},
	{"a plural", each("dropped %s", "1 entry|2 entries"), "dropped <num> entries"},
	{"a count that looks like a status", each("queue depth: %s", "17|404|503|9000"), "queue depth: <num>"},
	{"an object's fields", each("saving Trip(id=1, %s, seats=2)", "from=Shang Hai, to=suzhou|from=taiyuan, to=wuxi"), "saving Trip(id=<num>, from=<name>, to=<name>, seats=<num>)"},
	{"a name in Chinese text", each("用户%s登录失败", "alice|bob|u42"), "用户<name>登录失败"},
	{"a Chinese name in Chinese text", each("用户%s登录失败", "张三|李四|欧阳锋"), "用户<name>登录失败"},
	{"a Japanese name in Japanese text", each("ユーザー%sが見つかりません", "田中|鈴木|佐々木"), "ユーザー<name>が見つかりません"},
	{"names after a colon", each("user not found: %s", people), "user not found: <name>"},
	{"names with no cue", each("%s is not authorized", people), "<name> is not authorized"},
	{"possessives", each("%s's cart is gone", "alice|bob|ragnar"), "<name> cart is gone"},
	{"accounts named like anything", each("no key for user %s", people+"|deploy|postgres|service"), "no key for user <name>"},
	{"full names", each("no card for customer %s", "John Smith|Li Wei|Ana Maria Silva"), "no card for customer <name>"},
	{"full names in small letters", each("unknown user %s from a", "mira|tobias|okoro|anna keller|ana de souza"), "unknown user <name> from a"},
	{"replicas named like technologies", each("replica %s was promoted", "r2|r3|db2|web3|h2"), "replica <id> was promoted"},
	{"hosts under any domain", each("dial %s failed", "cdn.shop.tv:443|10.0.0.1:80|localhost:8080"), "dial <addr> failed"},
	{"file names", each("cannot convert %s", "invoice.pdf|photo.jpg|/tmp/a"), "cannot convert <path>"},
	{"a range of hosts", each("draining %s now", "node-1|node-[0-31]|node-[3,5-9]"), "draining <id> now"},
	{"SQL parameters", each("slow: id IN (%s)", "?|?, ?, ?|$1, $2|7"), "slow: id IN (<num>)"},
	{"a list with and", each("lost shards %s", "1|1, 2|1, 2 and 3"), "lost shards <num>…"},
	{"a Go map", each("tags %s rejected", "map[a:1]|map[b:2 c:3]|map[]"), "tags map[<list>] rejected"},
	{"three user names", each("user %s changed plan", "ragnar|ximena|bartek"), "user <name> changed plan"},
	{"a known name beside another", each("user %s does not exist", "bob|ragnar"), "user <name> does not exist"},
	{"names in a sign-in", each("wrong password for %s", "ragnar|ximena|bartek"), "wrong password for <name>"},
	{"names before a sign-in", each("%s logged out", "ragnar|ximena|bartek"), "<name> logged out"},
	{"handles", each("cannot mention @%s", "ragnar|ximena|bartek"), "cannot mention @<name>"},
	{"names in two places with no cue", []string{"alice invited bob", "carol invited dave"}, "<name> invited <name>"},
	{"two tenants after a key", each("sync failed tenant=%s", "acme|globex"), "sync failed tenant=<name>"},
	{"queues", each("queue %s is full", "orders|emails|mail.sent|billing|search"), "queue <name> is full"},
	{"tables", each("deadlock on table %s", "users|order_items|audit_log|ledger"), "deadlock on table <name>"},
	{"countries", each("country %s is not served", "DE|IN|NO"), "country <name> is not served"},
	{"hosts beside an address", each("lookup %s failed", "a.example.com|pay.acme.shop|localhost"), "lookup <addr> failed"},
	{"a host in any country", each("dial %s failed", "shop.be:443|10.0.0.1:80"), "dial <addr> failed"},
	{"data files", each("cannot parse %s", "feed.xml|users.json"), "cannot parse <name>"},
	{"a range of numbered hosts", each("draining %s now", "gpu7|gpu[01-16]"), "draining <id> now"},
	{"a list of words with and", each("missing %s in form", "name|name and email|name, email and phone"), "missing <list> in form"},
	{"a plural in -es", each("killed %s", "1 process|2 processes"), "killed <num> processes"},
	{"a plural after an adjective", each("dropped %s", "1 idle cache|2 idle caches"), "dropped <num> idle caches"},
	{"a plural verb", each("%s lost", "1 file was|2 files were"), "<num> files were lost"},
	{"a name with an honorific", each("%sさんが退出しました", "田中|佐々木"), "<name>さんが退出しました"},
	{"an id without digits in a route", each("GET /orders/%s 500", "17|abcdef"), "GET /orders/<id> 500"},
}

func TestOneMessageIsOneSignature(t *testing.T) {
	for _, c := range oneMessage {
		for _, level := range []ingest.Level{ingest.Info, ingest.Error} {
			if got := templates(level, c.messages); !slices.Equal(got, []string{c.want}) {
				t.Errorf("%s, at %s: got %q, want %q", c.name, level, got, c.want)
			}
		}
	}
}

var differentMessages = [][]string{
	each("request failed with status %s", "400|401|403|404|429|500|502|503|504"),
	each("upstream returned %s", "404|500|502|503"),
	each("worker died with exit code %s", "0|1|2|126|127|137|139|143"),
	each("job %s", "started|paused|resumed|stopped|finished|failed|cancelled|queued|done"),
	each("job 17 %s on node 4", "start|stop|pause|resume|retry|abort|skip"),
	each("connect failed: %s", "ECONNREFUSED|ETIMEDOUT|EPIPE|ENOTFOUND|ECONNRESET|EHOSTUNREACH|EACCES"),
	each("payment failed: %s", "insufficient_funds|expired_card|fraud|do_not_honor|velocity|pickup|chargeback|cvv"),
	each("connection to %s lost", "redis|postgres|kafka|vault|mysql|etcd|consul"),
	each("caught %s in handler", "IOException|KeyError|ValueError|TimeoutError|TypeError|NullPointerException"),
	each("GET /%s 500", "cart|orders|users|pay|search|login|stock|fees|tax"),
	each("%s /cart 500", "GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS"),
	each("GET /users%s 200", "|/7|/7/8|/me|/7/posts"),
	each("GET /pay/7 %s", "200|404|504|0"),
	each("cannot load user %s", "avatar|roles|settings"),
	each("retry after %s", "5s|shutdown"),
	each("Response(id=1, status=%s, size=3)", "PAID|REFUNDED|0|1"),
	each("%s complete", "backup|migration|compaction|replication|checkpoint|election|handshake|rebalance"),
	each("failed to %s the file", "chmod|mmap|fsync|hash|gzip|tail|munmap|chown"),
	each("invalid %s", "token|signature|nonce|audience|issuer|scope|grant|checksum|padding"),
	each("env:%s=/a/b", "HOME|java.home|os.root|pwd|tmpdir|lib|cwd|path"),
	each("loaded 5 %s", "fonts|themes|icons|widgets|locales|sounds|skins"),
	each("%s called", "onTouch|onLayout|onMeasure|onDraw|onScroll|onFocus|onBlur"),
	each("billing answered with a %s", "404|503"),
	each("job 12 %s", "ran|slept|woke|died|began|ended|froze|quit"),
	each("ユーザー%sに失敗", "登録|認証|削除|更新|作成|検索"),
	each("用户%s失败", "登录|注册|支付|下单|退款|认证|注销"),
	each("任务%s", "开始|暂停|完成|失败|取消|超时|已恢复"),
	each("worker exited with %s", "0|1|2|126|127|137|139|143"),
	each("upstream returned %s", "404|500|507|520|521|451"),
	each("index %s failed", "rebuild|rollover|shrink|reopen|compaction"),
	each("container %s", "create|die|destroy|exec|prune"),
	each("queue %s exceeded", "depth|size|age|limit"),
	each("user %s updated", "avatar|bio|preferences|timezone"),
	each("replica 3 connected=%s", "true|false"),
	each("charge id=1, total=5, step=%s, tries=2", "approved|declined"),
	each("calling %s", "shop.cart.AddItem|shop.cart.GetCart|shop.pay.Charge"),
	each("GET /api/%s 200", "users.json|orders.json"),
	each("bad %s", "decade|facade|cafe|face|feed|beef|deed|12"),
	each("rotor speeds 7 %s 9", "8|****"),
	each("Auftrag 12 %s", "gestartet|pausiert|beendet|abgebrochen|fehlgeschlagen|erstellt"),
	each("订单12%s", "发货|退款|签收|支付|关闭|审核|退货|评价"),
	each("用户 %s 失败", "登录|注册|支付|下单"),
	{"started", "flushing", "heartbeat", "tick", "idle", "pong", "sweep", "42"},
}

func TestDifferentMessagesStayApart(t *testing.T) {
	for _, messages := range differentMessages {
		for _, level := range []ingest.Level{ingest.Info, ingest.Error} {
			if got := templates(level, messages); len(got) != len(messages) {
				t.Errorf("at %s, %q became %q", level, messages, got)
			}
		}
	}
}

func TestAccountsNamedLikeVerbsJoinTheirFamily(t *testing.T) {
	messages := each("unknown user %s from 10.0.0.1", people+"|"+strings.ReplaceAll(people, "|", "o|")+"o|deploy|BACKUP")
	if got := templates(ingest.Info, messages); len(got) != 1 {
		t.Errorf("got %q", got)
	}
}

func TestOrdinaryMessagesJoinMoreReadily(t *testing.T) {
	for _, messages := range [][]string{
		each("%s woke the device", "com.acme.mail|com.acme.maps.Sync|org.chat.v2.app"),
		each("%s is reachable", "10.0.0.1:80|ragnar:80"),
		each("export requested by %s", "ragnar|ximena|bartek"),
		each("the count returned %s", "1|2|3|4|5|6"),
	} {
		if info, failed := templates(ingest.Info, messages), templates(ingest.Error, messages); len(info) != 1 || len(failed) != len(messages) {
			t.Errorf("got %q at info and %q at error", info, failed)
		}
	}
}

func TestRareErrorIsNotSwallowed(t *testing.T) {
	for _, c := range []struct{ format, loud, rare string }{
		{"write failed for %s", people, "database"},
		{"sync of %s aborted", "1|2|3", "ledger"},
		{"payment failed: %s", "ord_1a|ord_2b", "chargeback"},
		{"tenant %s", people, "suspended"},
		{"user %s not found", people, "settings"},
		{"write to table %s", "orders|users|carts", "failed"},
	} {
		rare := each(c.format, c.rare)
		got := templates(ingest.Error, append(each(c.format, c.loud), rare...))
		if len(got) != 2 || !slices.Contains(got, rare[0]) {
			t.Errorf("%q among its siblings gave %q", rare[0], got)
		}
	}
}

func TestRandomIDsNeverSplit(t *testing.T) {
	const (
		lower  = "abcdefghijklmnopqrstuvwxyz"
		digits = "0123456789"
	)
	upper := strings.ToUpper(lower)
	r := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct {
		prefix, alphabet string
		length           int
	}{
		{"", digits + "abcdef", 6}, {"", digits + "abcdef", 8}, {"", digits + "ABCDEF", 8},
		{"ord_", lower + upper + digits, 6}, {"cus_", lower + upper + digits, 14}, {"ord_", lower + upper, 8},
		{"req-", lower + digits, 8}, {"job_", lower + digits, 6}, {"", lower + digits, 10}, {"", upper + digits, 10},
		{"", lower, 12}, {"", upper, 6}, {"TKT-", upper, 5},
		{"", lower + upper + digits, 8}, {"", lower + upper + digits, 12}, {"", lower + upper + digits + "_-", 21},
	} {
		messages := make([]string, 5000)
		for i := range messages {
			id := make([]byte, c.length)
			for j := range id {
				id[j] = c.alphabet[r.IntN(len(c.alphabet))]
			}
			messages[i] = "charge " + c.prefix + string(id) + " timed out"
		}
		if got := templates(ingest.Error, messages); len(got) != 1 {
			t.Errorf("ids like %q gave %d templates: %q", messages[0], len(got), got[:min(len(got), 8)])
		}
	}
}

func TestLongDumpsDoNotShatter(t *testing.T) {
	var messages []string
	for _, n := range []int{0, 1, 5, 2000} {
		whole := "left: Info{sold=[" + strings.Repeat("Ticket(seat=12, from=wuxi), ", n) + "]}"
		messages = append(messages, whole, whole[:min(len(whole), 16<<10)])
	}
	if got := templates(ingest.Info, messages); len(got) != 1 {
		t.Errorf("got %q", got)
	}
	long := each("cannot run %s"+strings.Repeat(" and so on", 100), "7|7ms|a7")
	if got := templates(ingest.Error, long); len(got) != 1 {
		t.Errorf("templates cut at different words gave %q", got)
	}
}

func TestLevelAndClassKeepSignaturesApart(t *testing.T) {
	leaves := []signature.Leaf{
		{Level: ingest.Error, Class: "A", Template: "failed"},
		{Level: ingest.Error, Class: "B", Template: "failed"},
		{Level: ingest.Warn, Class: "A", Template: "failed"},
		{Level: ingest.Warn, Class: "", Template: "Afailed"},
	}
	ids := map[string]bool{}
	for _, s := range signature.Families(leaves) {
		ids[s.ID()] = true
	}
	if len(ids) != len(leaves) {
		t.Errorf("%d ids for %d leaves", len(ids), len(leaves))
	}
}

// Ids are kept in tickets and scripts, so they must not change by accident.
func TestIDIsStableAndBlindToTypes(t *testing.T) {
	for _, template := range each("bad signature on event %s", "<id>|<num>|<name>|[REDACTED]") {
		if got := (signature.Leaf{Level: ingest.Error, Class: "BadSignature", Template: template}).ID(); got != "cfcbe7663d7d" {
			t.Errorf("%q has id %s", template, got)
		}
	}
}

func TestOrderDoesNotMatter(t *testing.T) {
	messages := slices.Concat(differentMessages...)
	for _, c := range oneMessage {
		messages = append(messages, c.messages...)
	}
	checkFamilies(t, slices.Concat(leavesOf(ingest.Info, messages), leavesOf(ingest.Error, messages)))
}

func FuzzFamilies(f *testing.F) {
	for _, c := range oneMessage {
		f.Add(strings.Join(c.messages, "\n"))
	}
	f.Fuzz(func(t *testing.T, lines string) {
		var leaves []signature.Leaf
		for line := range strings.SplitSeq(lines, "\n") {
			// A snapshot may hold any text for a template.
			leaves = append(leaves, signature.Leaf{Level: ingest.Info, Template: mask(line)}, signature.Leaf{Level: ingest.Error, Template: line})
		}
		checkFamilies(t, leaves)
	})
}

// checkFamilies checks that shuffling and repeating leaves changes nothing, and that an id names one signature.
func checkFamilies(t *testing.T, leaves []signature.Leaf) {
	t.Helper()
	want, byID := map[signature.Leaf]signature.Leaf{}, map[string]signature.Leaf{}
	for i, s := range signature.Families(leaves) {
		if other, ok := byID[s.ID()]; ok && other != s {
			t.Fatalf("%v and %v have one id", s, other)
		}
		want[leaves[i]], byID[s.ID()] = s, s
	}
	shuffled := slices.Concat(leaves, leaves[:len(leaves)/2])
	rand.New(rand.NewPCG(3, 4)).Shuffle(len(shuffled), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
	for i, s := range signature.Families(shuffled) {
		if s != want[shuffled[i]] {
			t.Fatalf("%v joined %v, and in another order %v", shuffled[i], want[shuffled[i]], s)
		}
	}
}

func BenchmarkFamilies(b *testing.B) {
	word := func(n int) string { return strings.Map(func(r rune) rune { return r - '0' + 'k' }, fmt.Sprint(n)) }
	leaves := make([]signature.Leaf, 40_000)
	for i := range leaves {
		leaves[i].Template = fmt.Sprintf("step %s of user %s in %s took <duration> and wrote <num> rows", word(i%300), word(i), word(i%7))
	}
	for b.Loop() {
		signature.Families(leaves)
	}
}
