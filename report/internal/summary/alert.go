package summary

import (
	"github.com/logtriage/logtriage/report/internal/digest"
	"github.com/logtriage/logtriage/report/internal/jsonw"
	"github.com/logtriage/logtriage/severity"
)

// WriteAlert writes the keys "incident" and "cause", as a summary of f gives its incident and its first cause.
func WriteAlert(out *jsonw.Writer, f *severity.Findings) {
	d := digest.New(f, digest.Request{})
	w := writer{Writer: out, d: d, sel: d.Everything()}
	w.sel[digest.Causes] = 1
	w.Key("incident").Object(w.incident)
	w.Key("cause")
	w.causes()
}
