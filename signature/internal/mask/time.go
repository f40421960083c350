package mask

// isDate reports whether a token starts like 2006-01-02 or 2006/01/02.
func isDate(token []byte) bool {
	return len(token) >= len("2006-01-02") && (token[4] == '-' || token[4] == '/') && token[7] == token[4] &&
		span(token, 0, isDigit) == 4 && span(token, 5, isDigit) == 7 && span(token, 8, isDigit) == 10
}

// clock returns the end of a time whose date or hour ends at end: its minutes,
// seconds, fraction and zone.
func (m *masker) clock(end int) int {
	first := end
	for isDigit(m.at(end + 1)) {
		if c := m.at(end); c != ':' && (end == first || c != '.' && c != ',' && c != '+' && c != '-') {
			break
		}
		end = span(m.in, end+1, isDigit)
	}
	if end == first {
		return end
	}
	if m.at(end) == 'Z' && !isAlnum(m.at(end+1)) {
		return end + 1
	}
	for m.at(end) == ' ' {
		after := span(m.in, end+1, isAlnum)
		if c := m.at(end + 1); c == '+' || c == '-' {
			if after = span(m.in, end+2, isDigit); after != end+len(" +0100") {
				break
			}
		} else if !zones.has(m.in[end+1 : after]) {
			break
		}
		end = after
	}
	return end
}

// putTime replaces the message up to end with Time, and takes in the parts of
// the same date that came before: Mon, 2 Jan 2006.
func (m *masker) putTime(end int) {
	t := m.template()
	keep, afterMonth := len(t), false
	for {
		gap := spanBack(t, keep, func(c byte) bool { return c == ' ' || c == ',' })
		word := spanBack(t, gap, isLetter)
		switch {
		case gap == keep:
		case hasSuffix(t[:gap], Time):
			keep = gap - len(Time)
		case afterMonth && hasSuffix(t[:gap], Num):
			keep, afterMonth = gap-len(Num), false
			continue
		case word < gap && isUpper(t[word]) && (word == 0 || !isToken(t[word-1])):
			if c := cueOf(t[word:gap]); c == cueMonth || c == cueWeekday {
				keep, afterMonth = word, c == cueMonth
				continue
			}
		}
		break
	}
	m.out = append(m.out[:m.start+keep], Time...)
	m.skipTo(end)
}
