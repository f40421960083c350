package verify_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/report"
	"github.com/logtriage/logtriage/report/internal/verify"
	"github.com/logtriage/logtriage/severity"
)

const cause = "SignatureVerificationFailed"

// kinds is the records of the usual log: 1,466 lines over two hours.
var kinds = []struct {
	count                          int
	level, service, class, message string
}{
	{1234, "error", "checkout", "PaymentTimeout", "charge %d timed out"},
	{120, "error", "checkout", "CardDeclined", "issuer declined payment %d"},
	{50, "info", "gateway", "", "served page %d"},
	{13, "error", "cache", "", "cache node %d is unreachable"},
	{7, "error", "gateway", "Timeout", "gave up on request %d after a SocketReadException"},
	{1, "fatal", "ledger", "DiskFull", "cannot append entry %d"},
	{41, "error", "webhooks", cause, "bad signature on event %d"},
}

func usualLog() []byte {
	var log bytes.Buffer
	for _, k := range kinds {
		from, span := time.Date(2026, 3, 10, 1, 0, 0, 0, time.UTC), 2*time.Hour
		if k.class == cause {
			from, span = from.Add(95*time.Minute), 90*time.Second
		}
		for i := range k.count {
			fmt.Fprintf(&log, `{"ts":%q,"level":%q,"service":%q,"error_class":%q,"message":%q,"build":"9e1f4c"}`+"\n",
				from.Add(span*time.Duration(i)/time.Duration(k.count)).Format(time.RFC3339), k.level, k.service, k.class, fmt.Sprintf(k.message, 100+i))
		}
	}
	return log.Bytes()
}

// A logs is one file, app.jsonl, with its findings and its gate.
type logs struct {
	*verify.Gate
	in       *ingest.Input
	findings *severity.Findings
}

// scan makes the burst, if there is one, the only lead: how causes are found is not under test here.
func scan(t testing.TB, log []byte, opts aggregate.Options) logs {
	t.Helper()
	path := filepath.Join(t.TempDir(), "app.jsonl")
	if err := os.WriteFile(path, log, 0o600); err != nil {
		t.Fatal(err)
	}
	in := ingest.Open([]string{path}, ingest.OpenOptions{})
	tally, err := aggregate.Scan(t.Context(), in, opts)
	if err != nil {
		t.Fatal(err)
	}
	f := severity.Assess(tally, nil)
	causes := f.Causes
	f.Incident, f.Causes = nil, nil
	for _, s := range f.Signatures {
		if s.Class == "" && s.Level == ingest.Error {
			s.Trend = severity.Rising // a report need not name a steady one
		}
		if s.Severity = min(s.Severity, severity.High); s.Class == cause {
			f.Causes = slices.DeleteFunc(causes, func(c severity.Cause) bool { return c.Signature != s })
		}
	}
	gate, err := verify.NewGate(t.Context(), in, opts, f, nil)
	if err != nil {
		t.Fatal(err)
	}
	return logs{gate, in, f}
}

// id returns the id of the signature whose template starts with prefix.
func (l logs) id(prefix string) string {
	return l.findings.Signatures[slices.IndexFunc(l.findings.Signatures, func(s *severity.Signature) bool {
		return strings.HasPrefix(s.Template, prefix)
	})].ID
}

func (l logs) summary(t testing.TB, opts report.Options) string {
	t.Helper()
	var out strings.Builder
	if err := report.Write(&out, l.findings, report.JSON, opts); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func (l logs) check(t testing.TB, text string) verify.Verdict {
	t.Helper()
	r, err := verify.Read(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return l.Check(r)
}

// expect holds a verdict to one reason for each of want, which that reason contains.
func expect(t *testing.T, text string, got verify.Verdict, want ...string) {
	t.Helper()
	ok := len(got.Reasons) == len(want)
	for _, part := range want {
		ok = ok && slices.ContainsFunc(got.Reasons, func(reason string) bool { return strings.Contains(reason, part) })
	}
	if !ok {
		t.Errorf("%.300q\ngot %s\nwant %q", text, got, want)
	}
}
