package triage_test

import (
	"os"
	"strings"
	"testing"

	"github.com/logtriage/logtriage/report/triage"
)

func TestACopyIsCountedOnceAndNamed(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, lines := range map[string]int{"app.log": 200, "saved.log": 100} {
		if err := os.WriteFile(name, []byte(strings.Repeat("ERROR disk full\n", lines)), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	session, err := triage.New(triage.Config{Inputs: []string{"."}})
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	if err := session.Run(t.Context()); err != nil {
		t.Fatal(err)
	}
	p, warnings := session.Findings().Period, session.Warnings()
	if p.Records != 200 || len(p.Stats.Copies) != 1 || len(warnings) == 0 || !strings.Contains(warnings[0].Text, "saved.log is a copy of the start of app.log") {
		t.Errorf("got %d records, the copies %v and the warnings %v", p.Records, p.Stats.Copies, warnings)
	}
}
