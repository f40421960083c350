package parse

// Stack returns the entry's longest text of several lines, without its envelopes, or nil.
func (p *Parser) Stack() (longest []byte) {
	for trace := range p.traces() {
		if len(trace) > len(longest) {
			longest = trace
		}
	}
	return longest
}
