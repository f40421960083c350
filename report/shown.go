package report

import (
	"bufio"
	"fmt"
	"io"
	"time"

	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/report/internal/jsonw"
	"github.com/logtriage/logtriage/report/internal/markdown"
	"github.com/logtriage/logtriage/report/internal/show"
	"github.com/logtriage/logtriage/report/internal/text"
)

// Timeline is a format for records only: text, with one readable line for each.
const Timeline Format = "timeline"

// Most records fit, and a longer one only takes another write.
const shownBuffer = 512

// WriteShown writes one record as text, a line of a timeline or of JSON, or Markdown. Color applies to the first two.
func WriteShown(w io.Writer, s show.Record, format Format, color bool) error {
	out, buffered := w.(*bufio.Writer)
	if !buffered {
		out = bufio.NewWriterSize(w, shownBuffer)
	}
	switch format {
	case Text:
		text.WriteRecord(out, s, color)
	case Timeline:
		text.WriteTimeline(out, s, color)
	case JSON:
		writeShownJSON(out, s)
	case Markdown:
		markdown.WriteRecord(out, s)
	default:
		return fmt.Errorf("records cannot be shown as %s: use text, json or markdown", format)
	}
	if buffered {
		_, err := out.Write(nil) // its first error, if any; flushing is for its owner
		return err
	}
	return out.Flush()
}

func writeShownJSON(out *bufio.Writer, s show.Record) {
	w := jsonw.New(out)
	w.Object(func() {
		if s.Label != "" {
			w.Key("label").String(s.Label)
		}
		w.Key("file").String(s.File)
		w.Key("line").Int(s.Line)
		w.Key("signature").String(s.Signature)
		if w.Key("time"); s.Time == ingest.NoTime {
			w.Null()
		} else {
			w.Time(time.Unix(0, s.Time))
		}
		w.Key("level").String(s.Level.String())
		w.Key("service").String(s.Service)
		w.Key("class").String(s.Class)
		w.Key("message").String(s.Message)
		w.Key("raw").String(s.Raw)
		if s.IsContext {
			w.Key("context").Bool(true)
		}
	})
	fmt.Fprintln(out)
}
