package layout

// Logfmt splits the key=value pairs that end text into doc. It returns the
// index of the first of them and their number; with none, doc is not usable.
func (r *Reader) Logfmt(text []byte, doc *Doc) (start, pairs int) {
	r.begin(text, doc)
	for i := 0; i < len(text); {
		if isSpace(text[i]) {
			i++
			continue
		}
		equals := i
		for equals < len(text) && isKeyByte(text[equals]) {
			equals++
		}
		if equals == i || equals == len(text) || text[equals] != '=' {
			_, i = logfmtValue(text, i)
			r.begin(text, doc)
			continue
		}
		if len(doc.spans) == 0 {
			start = i
		}
		r.path = append(r.path[:0], text[i:equals]...)
		var s span
		s, i = logfmtValue(text, equals+1)
		r.add(s)
	}
	if len(doc.spans) > 0 {
		r.finish()
	}
	return start, len(doc.spans)
}

func isKeyByte(c byte) bool {
	return c|0x20-'a' < 26 || c-'0' < 10 || c == '_' || c == '.' || c == '-' || c == '@'
}

func logfmtValue(text []byte, i int) (s span, next int) {
	if i < len(text) && text[i] == '"' {
		return valueAt(text, i)
	}
	end := i
	for end < len(text) && !isSpace(text[end]) {
		end++
	}
	return span{uint32(i), uint32(end), Bare}, end
}
