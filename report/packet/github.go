package packet

import (
	"fmt"
	"io/fs"
	"strings"

	"github.com/logtriage/logtriage/severity/blame"
)

// maxAnnotations is how many errors GitHub shows for a step; it drops the rest unseen.
const maxAnnotations = 10

// annotations are GitHub Actions workflow commands, one a line.
func (doc *document) annotations() string {
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	var b strings.Builder
	var leads, others []diagnostic
	for _, c := range doc.Candidates {
		members := membersOf(doc.Diagnostics, c)
		leads, others = append(leads, members[0]), append(others, members[1:]...)
	}
	for _, d := range append(leads, others[:min(len(others), max(maxAnnotations-len(leads), 0))]...) {
		level := "error"
		if d.link.Correlation == blame.BaselineMatch && doc.Verdict != blame.FailBaseline {
			level = "warning"
		}
		fmt.Fprintf(&b, "::%s ", level)
		if at := d.Location; fs.ValidPath(at.File) && !strings.HasPrefix(at.File, "~") {
			fmt.Fprintf(&b, "file=%s,", property.Replace(at.File))
			if at.Line > 0 {
				fmt.Fprintf(&b, "line=%d,", at.Line)
			}
			if at.Column > 0 {
				fmt.Fprintf(&b, "col=%d,", at.Column)
			}
		}
		message := strings.TrimPrefix(d.Location.Test+": "+d.Message, ": ")
		fmt.Fprintf(&b, "title=%s::%s\n", d.Kind, data.Replace(fmt.Sprintf("%s\n%s; %s", message, d.Source, d.link.Reason)))
	}
	closing := append([]string{doc.Summary}, doc.Actions...)
	if doc.Progress != nil {
		closing = append(closing, "Since the previous packet: "+doc.Progress.String())
	}
	fmt.Fprintf(&b, "::notice title=%s::%s\n", doc.Verdict, data.Replace(strings.Join(append(closing, doc.Notes...), "\n")))
	return b.String()
}
