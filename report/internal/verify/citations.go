package verify

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/logtriage/logtriage/report/internal/verify/internal/prose"
	"github.com/logtriage/logtriage/severity"
)

// A signature is cited by its id, or by at least the first half of it.
const minID, fullID = 6, 12

const (
	// idLabels say that the hex digits after them are a signature's id.
	idLabels = "signature signatures sig"
	// otherLabels say that they are some other id.
	otherLabels = "trace request span commit sha revision rev version build release deploy deployment image " +
		"container host pod node tenant user order session event"
)

func isID(word string) bool {
	return minID <= len(word) && len(word) <= fullID && strings.Trim(word, "0123456789abcdefABCDEF") == ""
}

// checkCitations finds the classes, signatures and lines that do not exist.
func (r *reading) checkCitations(f *faults) {
	for _, s := range r.statements {
		for i, t := range s.Tokens {
			clipped := i+1 < len(s.Tokens) && s.Tokens[i+1].Text == "…"
			if !clipped && isClassLike(strings.TrimSuffix(t.Text, "s")) && !inURL(s.Tokens, i) && r.isInvented(t.Text) {
				f.invented(t.Text)
			}
			if citesID(s.Tokens, i) && !r.knowsID(strings.ToLower(t.Text)) && !r.logs().hasID(t.Text) {
				f.add("invented signature %s: the logs have none with that id", t.Text)
			}
		}
		r.checkLines(f, prose.Join(s.Tokens))
	}
}

// isInvented reports whether a word that reads as a class is nowhere in the logs.
func (r *reading) isInvented(word string) bool {
	return !slices.ContainsFunc([]string{word, strings.TrimSuffix(word, "s")}, func(name string) bool {
		return r.counts.hasClassLike(name) || r.logs().words[name] || r.logs().words[aliasKey(name)]
	})
}

func (f *faults) invented(word string) {
	f.add("invented class %s: it is in no class, template or sample, so the logs have 0", safe(word))
}

// inURL reports whether tokens[i] is part of a link's address.
func inURL(tokens []prose.Token, i int) bool {
	const maxTokens = 100
	for first := i - maxTokens; i >= 2 && i > first && tokens[i].Gap == prose.Glued; i-- {
		if tokens[i].Text == "/" && tokens[i-1].Text == "/" && tokens[i-2].Text == ":" {
			return true
		}
	}
	return false
}

func isClassLike(word string) (found bool) {
	eachClassLike([]byte(word), func(w []byte) { found = found || len(w) == len(word) })
	return found
}

func (c *Counts) hasClassLike(word string) bool {
	return c.classes.counts[word] > 0 || c.classLike.counts[word] > 0
}

func (g *Gate) knowsID(prefix string) bool {
	_, exists := g.signature(prefix)
	if baseline := g.findings.Baseline; baseline != nil && !exists {
		_, exists = withPrefix(baseline.Signatures, prefix)
	}
	return exists || slices.ContainsFunc(g.findings.Causes, func(c severity.Cause) bool { return strings.HasPrefix(c.ID, prefix) })
}

// citesID reports whether tokens[i] is meant as a signature's id. Without a
// label it must have a length that we print, and letters as well as digits.
func citesID(tokens []prose.Token, i int) bool {
	t := tokens[i]
	joined := func(mark, gap int) bool {
		return mark >= 0 && gap < len(tokens) && tokens[gap].Gap == prose.Glued && prose.In("- / @", tokens[mark].Text)
	}
	if !isID(t.Text) || joined(i-1, i) || joined(i+1, i+1) {
		return false
	}
	hasLetter, hasDigit := strings.Trim(t.Text, "0123456789") != "", strings.ContainsAny(t.Text, "0123456789")
	label, viaID := labelBefore(tokens, i)
	switch {
	case prose.In(otherLabels, label):
		return false
	case prose.In(idLabels, label) || viaID:
		return hasLetter && hasDigit || len(t.Text) == fullID || t.Quoted
	case i > 0 && tokens[i-1].Text == "=":
		return false
	}
	return len(t.Text) == fullID && (hasLetter || t.Quoted) || len(t.Text) == minID && hasLetter && hasDigit
}

// labelBefore returns the word before tokens[i], looking past the word "id".
func labelBefore(tokens []prose.Token, i int) (label string, viaID bool) {
	const reach = 4
	for _, t := range slices.Backward(tokens[max(0, i-reach):i]) {
		switch {
		case t.Text == "|" || t.Text == ",":
			return "", viaID
		case prose.In("id ids", t.Text):
			viaID = true
		case t.IsWord():
			label, _, _ = strings.Cut(t.Text, "_") // trace_id
			return label, viaID
		}
	}
	return "", viaID
}

const (
	fileName   = `([\pL\pN_./-]*[\pL\pN])`
	lineNumber = `(\d{1,3}(?:,\d{3})+\b|\d+)(?:(?:-|–| to )L?(\d{1,3}(?:,\d{3})+\b|\d+))?\b`
)

// linePatterns match "app.log:41", and "line 41" with or without a file beside it.
var linePatterns = sync.OnceValues(func() (joined, spelled *regexp.Regexp) {
	return regexp.MustCompile(fileName + `(?::|#L)` + lineNumber),
		regexp.MustCompile(`(?:` + fileName + `[",(]* [(]?(?:at |on )?)?\b[Ll]ines? #?` + lineNumber + `(?: (?:of|in) ` + fileName + `)?`)
})

func (r *reading) checkLines(f *faults, text string) {
	joined, spelled := linePatterns()
	if strings.ContainsAny(text, ":#") {
		for _, m := range joined.FindAllStringSubmatch(text, -1) {
			if _, known := r.linesOf(m[1]); known || isLogName(m[1]) {
				r.checkLine(f, m[1], m[2:4])
			}
		}
	}
	if !strings.Contains(text, "ine") {
		return
	}
	for _, m := range spelled.FindAllStringSubmatch(text, -1) {
		file := ""
		for _, word := range []string{m[1], m[4]} {
			if _, known := r.linesOf(word); known || path.Ext(word) != "" {
				file = word
			}
		}
		if _, known := r.linesOf(file); known || file == "" || isLogName(file) {
			r.checkLine(f, file, m[2:4])
		}
	}
}

// checkLine checks the ends of a range of lines in file, or in any input if file is empty.
func (r *reading) checkLine(f *faults, file string, ends []string) {
	lines, known := r.linesOf(file)
	if !known {
		if file != "" && !r.piped && !r.logs().words[baseName(file)] {
			f.add("no such line %s:%s: no input has that name", safe(file), safe(ends[0]))
			return
		}
		if file != "" && !r.piped {
			return // the logs speak of that file themselves
		}
		lines = r.counts.stats.Lines
	}
	for _, end := range ends {
		n, _ := strconv.ParseInt(strings.ReplaceAll(end, ",", ""), 10, 64) // the greatest int64 if it is more
		switch {
		case end == "" || 1 <= n && n <= lines:
		case known:
			f.add("no such line %s:%d: the file has %d lines", safe(file), n, lines)
		case !r.logs().words["line "+end]:
			f.add("no such line %d: the logs have %d lines", n, lines)
		}
	}
}

// linesOf returns the length of the longest input that a report may mean by
// file. Folders are ignored, since a report is often checked from another one.
func (g *Gate) linesOf(file string) (lines int64, known bool) {
	lines, known = g.lines[baseName(file)]
	return lines, known && file != ""
}

// baseName is a file's name without its folders and its compression, and from
// its last space or bracket on, which is as much as a citation can be told to hold.
func baseName(file string) string {
	file = file[strings.LastIndexAny(file, `/\ ()[]+,:=@~`)+1:]
	return strings.TrimSuffix(strings.TrimSuffix(file, ".gz"), ".zst")
}

func isLogName(file string) bool {
	return prose.In(".log .jsonl .ndjson", path.Ext(baseName(file)))
}
