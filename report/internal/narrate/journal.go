package narrate

import (
	"io"

	"github.com/bytedance/sonic"

	"github.com/logtriage/logtriage/report/internal/verify"
)

// A Journal is the record of a run.
type Journal struct {
	State           State        `json:"state"`
	Reentries       int          `json:"reentries"`       // returns to root_cause after a rejection
	Completeness    float64      `json:"completeness"`    // of the last draft
	Tokens          int          `json:"tokens"`          // of every prompt and reply, the critic's included
	TokensEstimated bool         `json:"tokensEstimated"` // some are our estimate, not the endpoint's figure
	Critic          *float64     `json:"critic"`          // the score out of 10, if there is one
	Drafts          []Draft      `json:"drafts"`
	Transitions     []Transition `json:"transitions"`
}

// A Draft is what became of one draft. Its text is not kept.
type Draft struct {
	Approved     bool    `json:"approved"`
	Completeness float64 `json:"completeness"`
	Tokens       int     `json:"tokens"` // with its prompt
}

// A Transition is one step from state to state.
type Transition struct {
	From         State    `json:"from"`
	To           State    `json:"to"`
	Completeness *float64 `json:"completeness,omitempty"` // of the draft just judged
	Reasons      []string `json:"reasons,omitempty"`      // for a re-entry or an escalation
}

func (j *Journal) move(to State, r *Result) {
	t := Transition{From: j.State, To: to}
	if t.From == Verify {
		t.Completeness = new(j.Completeness)
	}
	if t.From == Verify || to == Escalate {
		t.Reasons = r.Reasons
	}
	if t.From == Verify && to == RootCause {
		j.Reentries++
	}
	j.State, j.Transitions = to, append(j.Transitions, t)
}

func (j *Journal) judged(v verify.Verdict) {
	last := &j.Drafts[len(j.Drafts)-1]
	last.Approved, last.Completeness, j.Completeness = v.Approved(), v.Completeness, v.Completeness
}

// Write writes j as one line of JSON.
func (j *Journal) Write(w io.Writer) error { return writeJSON(w, j) }

func writeJSON(w io.Writer, value any) error {
	return sonic.Config{NoNullSliceOrMap: true, CompactMarshaler: true}.Froze().NewEncoder(w).Encode(value)
}
