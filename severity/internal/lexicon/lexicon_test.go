package lexicon

import (
	"slices"
	"strings"
	"testing"
)

func TestSymptoms(t *testing.T) {
	for text, want := range map[string]Symptom{
		"connect ECONNREFUSED 10.0.0.7:5432":                       Unreachable,
		"dial tcp 10.0.0.7:80: socket: too many open files":        Exhausted,
		"OOM command not allowed when used memory > 'maxmemory'":   Refused,
		"(1205, 'Lock wait timeout exceeded; try restarting')":     Locked,
		"QueuePool limit of size 5 overflow 10 reached, timed out": Saturated,
		"java.lang.NullPointerException":                           Bug,
		"panic recovered":                                          Bug,
		"exited: mailer (exit status 255; not expected)":           Crash,
		"exited: mailer (exit status 0; expected)":                 None,
		"Request failed with status code 503":                      Relayed,
		"order 7 placed":                                           None,
	} {
		if got := SymptomOf(Words(text)); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestActs(t *testing.T) {
	for text, want := range map[string]Act{
		"received fast shutdown request":                  Stopped,
		"Application started. Press Ctrl+C to shut down.": Started,
		"stopped background certificate maintenance":      "",
		"Background saving started by pid 7":              "",
		"statement: drop index orders_idx":                Other,
		"feature flags reloaded":                          Configured,
		"sealer started":                                  Started,
		"export started":                                  Other,
		"checkout started":                                "",
		"nothing to do":                                   "",
	} {
		if got := ActOf(Words(text), "sealer"); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestPrograms(t *testing.T) {
	for name, want := range map[string]Role{"postgresql-15-main": Store, "redis-cart": Store, "orders-db2": Store, "apache2": Proxy, "ansible-role-web": Supervisor, "db-backup": ""} {
		if p := ProgramNamed(name); p == nil && want != "" || p != nil && p.Role != want {
			t.Errorf("%s: got %+v, want %q", name, p, want)
		}
	}
	if p := StoreBehind(Words("psycopg2.OperationalError")); !p.MayBe(ProgramAt("5432")) || !p.MayBe(ProgramNamed("db")) || p.MayBe(ProgramNamed("cache")) {
		t.Errorf("psycopg2 points to %+v", p)
	}
}

func FuzzWords(f *testing.F) {
	f.Add("HTTPError: can't connect to MySQL über 5xx")
	f.Fuzz(func(t *testing.T, text string) {
		words := Words(text)
		if len(words) > mostWords || slices.ContainsFunc(words, func(w string) bool { return w == "" || strings.Contains(w, " ") }) {
			t.Errorf("%q gives %q", text, words)
		}
		SymptomOf(words)
		ActOf(words, text)
	})
}
