package ingest

// A seam carries what one chunk knows to the next, which another worker may be reading.
type seam struct {
	line relay // the number of the next chunk's first line
	time relay // the last time before it, or NoTime
}

// abandoned is the line number of a chunk that will be read again another way, and of those after it.
const abandoned = -1

func newSeam() *seam {
	return &seam{relay{ready: make(chan struct{})}, relay{ready: make(chan struct{})}}
}

// firstSeam returns the seam before a file's first chunk.
func firstSeam() *seam {
	s := newSeam()
	s.line.set(1)
	s.time.set(NoTime)
	return s
}

// A relay is a value that one goroutine sets and another waits for.
type relay struct {
	value int64
	ready chan struct{}
}

// set has no effect after the first time.
func (r *relay) set(value int64) {
	if !r.known() {
		r.value = value
		close(r.ready)
	}
}

func (r *relay) known() bool {
	select {
	case <-r.ready:
		return true
	default:
		return false
	}
}

func (r *relay) wait() int64 {
	<-r.ready
	return r.value
}
