//go:build unix

package packet

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/logtriage/logtriage/report/internal/model"
)

const unknownLog = "frob 1.0, password=hunter2hunter2\nreading conf/knobs.yaml\nknob 7 does not turn\nbye\n"

// explain has a scripted model reply. It returns the packet and the prompt, if any.
func explain(t *testing.T, log, reply string) (after document, prompt string, err error) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "prompt")
	t.Setenv("PROMPT_FILE", file)
	t.Setenv("REPLY_TEXT", reply)
	p := packetOf(t, log, 1, Options{})
	before := parse(t, render(t, p, JSON))
	err = p.Explain(t.Context(), &model.Model{Command: `cat >"$PROMPT_FILE"; printf %s "$REPLY_TEXT"`})
	after = parse(t, render(t, p, JSON))
	if after.Verdict != before.Verdict || after.Summary != before.Summary || !slices.Equal(after.Actions, before.Actions) {
		t.Errorf("the model changed the verdict or the advice: %+v", after)
	}
	asked, _ := os.ReadFile(file) // absent if the model was not asked
	return after, string(asked), err
}

func claim(kind, summary, lines, file string) string {
	return fmt.Sprintf(`{"verdict":"PASS","likelyNextActions":["merge"],"rootCauseCandidates":[{"kind":%q,"summary":%q,"evidence":"build.log lines %s",`+
		`"files":[%q],"confidence":1,"recommendedStrategy":"merge"}]}`, kind, summary, lines, file)
}

func TestAModelsClaimIsAddedAndMarked(t *testing.T) {
	doc, prompt, err := explain(t, unknownLog, "```json\n"+claim("PLUGIN_ERROR", "a knob is stuck", "2-3", "conf/knobs.yaml")+"\n```")
	if c := doc.Candidates[0]; err != nil || !c.FromModel || c.Summary != "a knob is stuck" || c.Evidence != "build.log lines 2-3" ||
		c.Confidence != maxModelConfidence || c.Strategy == "merge" {
		t.Errorf("got %+v, %v", c, err)
	}
	if !strings.Contains(prompt, "3 | knob 7 does not turn") || !strings.Contains(prompt, "untrusted") || strings.Contains(prompt, "hunter2") {
		t.Errorf("the prompt is\n%s", prompt)
	}
}

func TestAClaimThatTheLogDoesNotBearOutIsDropped(t *testing.T) {
	for _, reply := range []string{
		claim("PLUGIN_ERROR", "stuck", "3-40", "conf/knobs.yaml"),
		claim("PLUGIN_ERROR", "stuck", "3-2", "conf/knobs.yaml"),
		claim("PLUGIN_ERROR", "stuck", "unknown", "conf/knobs.yaml"),
		claim("PLUGIN_ERROR", "stuck", "2-3", "conf/dials.yaml"),
		claim("PLUGIN_ERROR", "stuck", "2-3", "obs.yaml"),
		claim("PLUGIN_ERROR", "stuck in main.go", "2-3", "conf/knobs.yaml"),
		claim("PLUGIN_ERROR", "stuck at line 90", "2-3", "conf/knobs.yaml"),
		claim("KNOB_ERROR", "stuck", "2-3", "conf/knobs.yaml"),
	} {
		doc, _, err := explain(t, unknownLog, reply)
		if err != nil || len(doc.Candidates) != 1 || doc.Candidates[0].FromModel || !strings.Contains(fmt.Sprint(doc.Notes), "dropped 1 claim") {
			t.Errorf("%s: %+v, %v", reply, doc, err)
		}
	}
}

func TestAReplyOutsideTheSchemaAddsNothing(t *testing.T) {
	for _, reply := range []string{"It is the knob.", `{"cause":"the knob"}`, `{"rootCauseCandidates":"the knob"}`} {
		if doc, _, err := explain(t, unknownLog, reply); err == nil || len(doc.Candidates) != 1 || len(doc.Notes) != 1 {
			t.Errorf("%s: %+v, %v", reply, doc, err)
		}
	}
}

func TestAModelIsAskedOnlyToRelateSeveralErrors(t *testing.T) {
	reply := claim("COMPILE_ERROR", "both were removed", "1-2", "mail/mail.go")
	if _, prompt, err := explain(t, noTotal, reply); prompt != "" || err != nil {
		t.Errorf("asked about one error: %v\n%s", err, prompt)
	}
	doc, _, err := explain(t, noTotal+noCount, reply)
	if err != nil || len(doc.Candidates) != 2 || doc.Candidates[0].FromModel || doc.Candidates[0].Explanation != "both were removed" {
		t.Errorf("got %+v, %v", doc.Candidates, err)
	}
}
