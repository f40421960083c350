package prose

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
)

const (
	// unseenElements hold text that a browser does not show, or shows struck out.
	unseenElements = "script style template noscript title head iframe object svg canvas video audio dialog datalist noembed rp del s strike"
	voidElements   = "br hr img input meta link wbr"
	// inlineElements leave their text where it stands. A bare tag of no list, such as <id>, is text.
	inlineElements = "a b i u em strong code kbd samp tt span font small big sub sup mark abbr ins q cite center " +
		"pre thead tbody tfoot html body " + voidElements
)

// breaks gives the Markdown for the tags that end a line or a cell.
var breaks = map[string]string{
	"td": " | ", "th": " | ", "tr": "\n", "/tr": " |\n", "/td": "", "/th": "", "li": "\n- ", "/li": "", "br": " ; ",
	"h1": "\n\n# ", "h2": "\n\n## ", "h3": "\n\n### ", "h4": "\n\n#### ", "summary": "\n\n#### ",
}

const blockElements = "p div table ul ol dl section article blockquote details summary caption h1 h2 h3 h4 h5 h6"

type markupPatterns struct{ tag, hiding, target, definition, struck, delimiter *regexp.Regexp }

var markup = sync.OnceValue(func() markupPatterns {
	const title = `(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\((?:[^()\\]|\\.)*\))`
	return markupPatterns{
		tag: regexp.MustCompile(`^<(/?)([A-Za-z][A-Za-z0-9-]*)((?:\s+[A-Za-z_:][\w.:-]*(?:\s*=\s*(?:"[^"]*"|'[^']*'|[^\s"'=<>]+))?)*)\s*/?>`),
		hiding: regexp.MustCompile(`(?i)(?:^|\s)hidden\b|display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse)|sr-only|visually-hidden|` +
			`(?:opacity|font-size|height|width)\s*:\s*(?:0(?:\.0\d*)?|1px)(?:[^.\d]|$)|(?:left|top|indent)\s*:\s*-\d{3}|` +
			`[\s;"']color\s*[:=]\s*["']?(?:transparent|white|#fff\b|#ffffff)`),
		target:     regexp.MustCompile(`^\]\(\s*(?:<[^>\n]*>|(?:[^\s()]|\([^\s()]*\))*)(?:\s+` + title + `)?\s*\)`),
		definition: regexp.MustCompile(`^\[[^\]^][^\]]*\]:\s*(?:<[^>\n]*>|\S+)(?:\s+` + title + `)?[ \t]*(?:\n|$)`),
		struck:     regexp.MustCompile(`^~~[^~\s][^~\n]*~~`),
		delimiter:  regexp.MustCompile(`^[\s>]*\|?(?:\s*:?-+:?\s*\|)+(?:\s*:?-+:?)?\s*$`),
	}
})

// maxMarkup is the longest tag, link target or definition that is looked for,
// which keeps a text of many unclosed ones from taking quadratic time.
const maxMarkup = 4 << 10

// A page collects the text that a reader of rendered Markdown sees.
type page struct {
	text    string
	quoted  func(markup string) bool // the logs hold it, so a report that has it quotes them
	out     strings.Builder
	inTable bool            // of HTML, where line breaks mean nothing
	absent  map[string]bool // closing marks that the rest of the text does not have
	notes   map[string]int  // how often each footnote's label stands in the text
}

// visible returns text without comments, link targets and titles, images,
// hidden elements and the like. Code stays as it is.
func visible(text string, quoted func(markup string) bool) string {
	text = strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) {
			return -1
		}
		return r
	}, strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text))
	p := page{text: withoutSpareCells(text), quoted: quoted, absent: map[string]bool{}, notes: map[string]int{}}
	for _, label := range regexp.MustCompile(`\[\^[^\]\s]+\]`).FindAllString(p.text, -1) {
		p.notes[label]++
	}
	for i, fresh := 0, true; i < len(p.text); {
		n := p.step(p.text[i:], fresh)
		fresh = p.text[i+n-1] == '\n' || fresh && n == 1 && strings.IndexByte(" >", p.text[i]) >= 0
		i += n
	}
	return p.out.String()
}

// withoutSpareCells drops the cells beyond a table's last column, as renderers do.
func withoutSpareCells(text string) string {
	var out strings.Builder
	columns := 0
	for line := range strings.Lines(text) {
		switch body := strings.Trim(line, " \t>|\n"); {
		case !strings.Contains(line, "|"):
			columns = 0
		case columns == 0 && markup().delimiter.MatchString(line):
			columns = strings.Count(body, "|") + 1
		case columns > 0:
			cells := strings.Split(strings.ReplaceAll(strings.TrimPrefix(strings.TrimLeft(line, " \t>"), "|"), `\|`, "\x00"), "|")
			if len(cells) > columns {
				line = "|" + strings.ReplaceAll(strings.Join(cells[:columns], "|"), "\x00", `\|`) + "|\n"
			}
		}
		out.WriteString(line)
	}
	return out.String()
}

// step takes the next piece of rest, and returns its length. fresh is the start of a line.
func (p *page) step(rest string, fresh bool) int {
	near := rest[:min(len(rest), maxMarkup)]
	n := 0
	switch c := rest[0]; {
	case c == '\\' && len(rest) > 1 && rest[1] != '\n':
		p.out.WriteString(rest[:2])
		return 2
	case c == '`' || c == '~' && fresh && strings.HasPrefix(rest, "~~~"):
		return p.code(rest, fresh)
	case c == '<':
		n = p.html(rest, fresh)
	case c == '~':
		n = len(markup().struck.FindString(near))
	case c == '[' && fresh:
		n = p.definition(rest)
	case c == '!' && strings.HasPrefix(rest, "!["):
		if end := strings.IndexByte(near, ']'); end > 0 && strings.IndexAny(near[end+1:], "([") == 0 {
			n = end // the target goes next
		}
	case c == ']':
		if n = len(markup().target.FindString(near)); n > 0 {
			p.out.WriteByte(']')
		}
	case c == '\n' && p.inTable:
		p.out.WriteByte(' ')
		return 1
	}
	if n == 0 {
		p.out.WriteByte(rest[0])
	}
	return max(n, 1)
}

// code copies a fenced block or a code span, without the words after a fence.
func (p *page) code(rest string, fresh bool) int {
	mark := rest[:len(rest)-len(strings.TrimLeft(rest, rest[:1]))]
	near := rest[len(mark):min(len(rest), len(mark)+maxMarkup)]
	if info, _, _ := strings.Cut(near, "\n"); fresh && len(mark) >= 3 && !strings.Contains(info, "`") {
		start := len(mark) + len(info)
		end := start
		for line := range strings.Lines(rest[start:]) {
			if end += len(line); strings.HasPrefix(strings.TrimLeft(line, " >"), mark) && strings.Trim(line, " >\n"+mark[:1]) == "" {
				break
			}
		}
		p.out.WriteString(mark + rest[start:end])
		return end
	}
	paragraph, _, _ := strings.Cut(near, "\n\n")
	n := len(mark)
	if end := strings.Index(paragraph, mark); end >= 0 {
		n += end + len(mark)
	}
	p.out.WriteString(rest[:n])
	return n
}

// definition returns the length of a link's definition, or of a footnote that nothing refers to.
func (p *page) definition(rest string) int {
	near := rest[:min(len(rest), maxMarkup)]
	if label, _, ok := strings.Cut(near, ":"); ok && p.notes[label] == 1 {
		note, _, _ := strings.Cut(rest, "\n\n")
		return len(note)
	}
	return len(markup().definition.FindString(near))
}

// html returns the length of the markup that rest starts with, or 0 if it is text.
func (p *page) html(rest string, fresh bool) int {
	for _, marks := range [][2]string{{"<!--", "-->"}, {"<![CDATA[", "]]>"}, {"<?", ">"}, {"<!", ">"}} {
		if !strings.HasPrefix(rest, marks[0]) {
			continue
		}
		if p.quoted(rest[:min(len(rest), len(marks[0])+3)]) {
			return 0
		}
		if !p.absent[marks[1]] {
			if end := strings.Index(rest, marks[1]); end >= 0 {
				return end + len(marks[1])
			}
		}
		if p.absent[marks[1]] = true; fresh {
			return len(rest)
		}
		return 0
	}
	m := markup().tag.FindStringSubmatch(rest[:min(len(rest), maxMarkup)])
	if m == nil || p.quoted(m[0]) {
		return 0
	}
	closing, name, attributes := m[1] != "", strings.ToLower(m[2]), m[3]
	if !closing && !In(voidElements, name) && (In(unseenElements, name) || markup().hiding.MatchString(attributes)) {
		return elementLength(rest, name)
	}
	if name == "table" {
		p.inTable = !closing
	}
	text, known := breaks[m[1]+name]
	switch {
	case known:
		p.out.WriteString(text)
	case In(blockElements, name):
		p.out.WriteString("\n\n")
	case !In(inlineElements, name) && !strings.Contains(attributes, "="):
		return 0
	}
	return len(m[0])
}

// elementLength returns where the element that text starts with is closed, which may be never.
func elementLength(text, name string) int {
	depth := 0
	for i := 0; ; i++ {
		n := strings.IndexByte(text[i:], '<')
		if n < 0 {
			return len(text)
		}
		i += n
		m := markup().tag.FindStringSubmatch(text[i:min(len(text), i+maxMarkup)])
		switch {
		case m == nil || !strings.EqualFold(m[2], name):
		case m[1] == "":
			depth++
		case depth == 1:
			return i + len(m[0])
		default:
			depth--
		}
	}
}
