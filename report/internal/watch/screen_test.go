package watch

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/logtriage/logtriage/severity"
)

func TestACauseIsShownByItsOwnLineWhateverComesBefore(t *testing.T) {
	const own = "no space left on device"
	alert := replay(t, time.Hour, shop("errors", [2]int{300, 400}).log(epochStart, 350)).alerts[0]
	c := alert.cause()
	remark := severity.Step{Change: &severity.Change{Kind: severity.Remark, Part: c.Lead.Part}, Service: c.Service, Message: "cache is warm"}
	c.Chain = slices.Insert(c.Chain, 0, remark, remark)
	if !strings.Contains(alert.Text(), own) {
		t.Errorf("the alert says %q", alert.Text())
	}
	row := NewScreen(alert.Findings, alert.Time).Rows[0]
	if steps := row.Chain(1); len(steps) != 1 || !strings.Contains(steps[0].Text, own) || len(row.Chain(9)) != len(c.Chain) {
		t.Errorf("with room for one step, the view has %v", steps)
	}
}
