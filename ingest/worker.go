package ingest

import (
	"fmt"
	"runtime/debug"

	"github.com/logtriage/logtriage/ingest/internal/decode"
	"github.com/logtriage/logtriage/ingest/internal/window"
)

// A worker parses chunks and visits their records.
type worker struct {
	read    *read
	visit   func(*Record) bool
	stats   Stats
	spare   []byte
	stopped bool // by the visitor

	parser *parser
	// replay parses a chunk's first records a second time, without counting them again.
	replay  *parser
	recheck recheck
}

// run works until no log is left. It returns an error if the read was stopped.
func (w *worker) run() error {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	for f := w.read.join(); f != nil; f = w.read.join() {
		for w.step(f) && w.read.ctx.Err() == nil { //nolint:revive // the work is in the condition
		}
		w.read.leave(f)
	}
	for c := range w.read.arrivals {
		w.work(c)
		arrivalBuffers.put(c.text)
	}
	if w.parser != nil {
		w.stats.Roles = w.parser.roles()
	}
	return w.read.ctx.Err()
}

// step reads one chunk of f, and reports whether there was one.
func (w *worker) step(f *feed) (more bool) {
	c := f.next(&w.spare)
	if c == nil {
		return false
	}
	var err error
	if len(c.text) > 0 {
		c.text, err = c.from.Load(c.text, &w.spare)
	}
	if _, mapped := c.from.(*window.Mapped); mapped && (err != nil || decode.FindCompressed(c.text) >= 0) {
		first := c.before.line.wait()
		c.after.line.set(abandoned)
		if f.release(c, 0); first != abandoned {
			f.restart(c)
		}
		return true
	}
	f.release(c, w.work(c))
	return true
}

// work visits a chunk's records, and returns the number of its lines.
func (w *worker) work(c *chunk) (lines int64) {
	lines = c.count()
	first := c.before.line.wait()
	if first == abandoned {
		c.after.line.set(abandoned)
		return 0
	}
	c.after.line.set(first + lines)
	switch {
	case c.tooLong:
		w.refuseLine(Place{File: c.name, Line: c.lines.Original(first)})
	case lines > 0 && !w.stopped && !w.visitChunk(c, first):
		w.stopped = true
		w.read.stop()
	}
	if !c.after.time.known() {
		c.after.time.set(c.before.time.wait())
	}
	return lines
}

// visitChunk reports whether the visitor wants more.
//
// Untimed records at a chunk's start take their time from the chunk before. If that
// is still being read they are put off to the end, when it is done or nearly so.
func (w *worker) visitChunk(c *chunk, first int64) bool {
	if w.parser == nil {
		w.parser = newParser(w.read.opts)
	}
	p, last, putOff := w.parser, int64(NoTime), 0
	settled := c.before.time.known()
	if settled {
		last = c.before.time.wait()
	}
	p.reset(c.text, first)
	defer w.count(c)
	w.recheck.begin(c.text, first, w.read.opts)
	for {
		r := p.next()
		if w.recheck.active {
			w.compare(c, r)
		}
		if r == nil {
			break
		}
		if r.Time != NoTime {
			last, settled = r.Time, true
		} else if !settled {
			putOff++
			continue
		}
		if !w.visit(c.place(r, last)) {
			return false
		}
	}
	if !settled {
		last = c.before.time.wait()
	}
	c.after.time.set(last)
	return putOff == 0 || w.visitPutOff(c, first, putOff)
}

func (w *worker) compare(c *chunk, r *Record) {
	if line := w.recheck.differs(r); line > 0 {
		w.stats.Misread = firstFew(w.stats.Misread, Place{File: c.name, Line: c.lines.Original(line)})
	}
}

func (w *worker) visitPutOff(c *chunk, first int64, n int) bool {
	if w.replay == nil {
		w.replay = newParser(w.read.opts)
	}
	last := c.before.time.wait()
	w.replay.reset(c.text, first)
	for range n {
		if !w.visit(c.place(w.replay.next(), last)) {
			return false
		}
	}
	return true
}

// place completes a record with what only the reader knows.
func (c *chunk) place(r *Record, last int64) *Record {
	r.File = c.name
	r.name(c.writer.service, c.writer.instance)
	if c.writer.labelled {
		r.ServiceFromPath, r.InstanceFromPath = false, false
	}
	if r.Inherited = r.Time == NoTime && last != NoTime; r.Inherited {
		r.Time = last
	}
	if c.lines != nil {
		r.Line = c.lines.Original(r.Line)
	}
	return r
}

// count adds what the parser saw in a chunk to the worker's totals.
func (w *worker) count(c *chunk) {
	counts := &w.parser.lines.Counts
	w.stats.Blank += counts.Blank
	w.stats.Malformed += counts.Malformed
	w.stats.FastPath += counts.Fast
	for _, line := range counts.MalformedAt {
		w.stats.noteMalformed(Place{File: c.name, Line: c.lines.Original(line)})
	}
}

func (w *worker) refuseLine(at Place) {
	w.stats.Malformed++
	w.stats.noteMalformed(at)
	message := fmt.Sprintf("line %d is longer than the limit of %d MiB, skipped", at.Line, w.read.lineLimit>>20)
	w.stats.Problems = append(w.stats.Problems, Problem{File: at.File, Message: message})
}
