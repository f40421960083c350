package report_test

import (
	"strings"
	"testing"

	"github.com/logtriage/logtriage/report"
)

func TestPageOfManySignatures(t *testing.T) {
	page := write(t, shape{signatures: 5000, classes: 50, services: 20}.findings(), report.HTML, report.Options{})
	if len(page) >= 2_000_000 {
		t.Errorf("the page takes %d bytes", len(page))
	}
	if n := strings.Count(page, `id="s-`); n != 5000 || !strings.Contains(page, "are left out") {
		t.Errorf("%d signatures are listed, or the page does not say which of them lack details", n)
	}
}
