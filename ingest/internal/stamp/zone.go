package stamp

import (
	"bytes"
	"time"
)

// ambiguous marks a name that several zones share. It is skipped, and the default zone applies.
const ambiguous = 1

// zoneNames gives the abbreviations' offsets, in minutes. Those that are also common words are left out.
var zoneNames = map[string]int64{
	"UTC": 0, "GMT": 0, "Z": 0, "WET": 0, "WEST": 60, "BST": 60, "CET": 60, "CEST": 120, "MET": 60, "MEST": 120, "MEZ": 60, "MESZ": 120,
	"EET": 120, "EEST": 180, "MSK": 180, "TRT": 180, "IDT": 180, "WAT": 60, "CAT": 120, "SAST": 120, "EAT": 180,
	"PKT": 300, "NPT": 345, "ICT": 420, "WIB": 420, "WITA": 480, "WIT": 540, "SGT": 480, "MYT": 480, "PHT": 480, "HKT": 480, "JST": 540, "KST": 540,
	"AWST": 480, "ACST": 570, "ACDT": 630, "AEST": 600, "AEDT": 660, "NZST": 720, "NZDT": 780,
	"BRT": -180, "ART": -180, "NST": -210, "NDT": -150, "ADT": -180, "EST": -300, "EDT": -240, "CDT": -300,
	"MST": -420, "MDT": -360, "PST": -480, "PDT": -420, "AKST": -540, "AKDT": -480, "HST": -600,
	"CST": ambiguous, "IST": ambiguous, "AST": ambiguous,
}

// offsetOf returns the offset in seconds of a clock that shows wall: that of the zone at text[i], or else of the default zone.
func (p *Parser) offsetOf(text []byte, i int, wall int64) (offset int64, next int) {
	offset, next, ok := zoneAt(text, i)
	if ok {
		return offset, next
	}
	if place, end := p.placeAt(text, i); place != nil {
		return wall - time.Date(1970, 1, 1, 0, 0, int(wall), 0, place).Unix(), end
	}
	return p.offsetAt(wall), next
}

// maxPlaces is more zones than the database has, and bounds what a log can make us look up.
const maxPlaces = 1000

// placeAt reads a zone's full name, such as " Europe/Paris", at text[i].
func (p *Parser) placeAt(text []byte, i int) (place *time.Location, next int) {
	area := wordAfterSpace(text, i)
	if next = i + 1 + len(area); next >= len(text) || text[next] != '/' {
		return nil, i
	}
	switch string(area) {
	case "Africa", "America", "Antarctica", "Asia", "Atlantic", "Australia", "Europe", "Indian", "Pacific", "Etc", "US", "Canada":
	default:
		return nil, i
	}
	for next < len(text) && (text[next]|0x20-'a' < 26 || text[next]-'0' < 10 || bytes.IndexByte([]byte("/_-+"), text[next]) >= 0) {
		next++
	}
	place, known := p.places[string(text[i+1:next])]
	if !known {
		if p.places == nil || len(p.places) == maxPlaces {
			p.places = map[string]*time.Location{}
		}
		name := string(text[i+1 : next])
		place, _ = time.LoadLocation(name) // nil if there is no such zone
		p.places[name] = place
	}
	return place, next
}

// zoneAt reads the offset or the abbreviation at text[i], if there is one, and returns its offset in seconds.
func zoneAt(text []byte, i int) (offset int64, next int, ok bool) {
	if i == len(text) {
		return 0, i, false
	}
	if text[i]|0x20 == 'z' {
		return 0, i + 1, true
	}
	if offset, next, ok = numericZone(text, i); ok {
		return offset, next, true
	}
	start := i
	if text[i] == ' ' {
		start++
		if offset, next, ok = numericZone(text, start); ok && (next-start > len("+01") || !countsSomething(text[next:])) {
			return offset, next, true
		}
	}
	for next = start; next < len(text) && text[next]-'A' < 26; {
		next++
	}
	if name := text[start:next]; len(name) == 0 || len(name) > len("CEST") || !endsZone(name[len(name)-1]) || next < len(text) && (text[next]-'a' < 26 || text[next] == '_') {
		return 0, i, false
	}
	minutes, known := zoneNames[string(text[start:next])]
	if !known {
		return 0, i, false
	}
	if offset, end, ok := offsetFromGreenwich(text, next); ok && minutes == 0 && (end == len(text) || text[end]|0x20-'a' >= 26 && text[end]-'0' > 9) {
		return offset, end, true
	}
	return minutes * 60, next, minutes != ambiguous
}

// endsZone saves looking up the levels that usually follow a time.
func endsZone(c byte) bool {
	return c == 'T' || c == 'C' || c == 'Z' || c == 'K' || c == 'A' || c == 'B'
}

// countsSomething reports whether the text after a signed number of two digits makes it a quantity.
func countsSomething(after []byte) bool {
	if len(after) < 2 {
		return false
	}
	word := wordAfterSpace(after, 0)
	end := 1 + len(word)
	return after[0] == '.' || after[0] == '%' || after[0]|0x20-'a' < 26 || after[0]-'0' < 10 ||
		len(word) > 0 && word[0] >= 'a' && (end == len(after) || after[end] == ' ') && !bytes.Contains(after, []byte(":  "))
}

// offsetFromGreenwich reads what follows GMT or UTC: +0100, +1 or +5:30.
func offsetFromGreenwich(text []byte, i int) (offset int64, next int, ok bool) {
	if offset, next, ok = numericZone(text, i); ok || i+2 > len(text) || text[i] != '+' && text[i] != '-' || text[i+1]-'0' > 9 {
		return offset, next, ok
	}
	offset, next = int64(text[i+1]-'0')*3600, i+2
	if next+3 <= len(text) && text[next] == ':' && two(text[next+1:]) >= 0 {
		offset, next = offset+int64(two(text[next+1:]))*60, next+3
	}
	if text[i] == '-' {
		offset = -offset
	}
	return offset, next, true
}

// numericZone reads +01, +0100 or +01:00.
func numericZone(text []byte, i int) (offset int64, next int, ok bool) {
	if i+3 > len(text) || text[i] != '+' && text[i] != '-' {
		return 0, i, false
	}
	hours, minutes, next := two(text[i+1:]), 0, i+3
	if next+3 <= len(text) && text[next] == ':' && two(text[next+1:]) >= 0 {
		next++
	}
	if next+2 <= len(text) && two(text[next:]) >= 0 {
		minutes, next = two(text[next:]), next+2
	}
	if uint(hours) > 23 || minutes > 59 {
		return 0, i, false
	}
	if offset = int64(hours*60+minutes) * 60; text[i] == '-' {
		offset = -offset
	}
	return offset, next, true
}

// wordAfterSpace returns the letters that follow a space at text[i].
func wordAfterSpace(text []byte, i int) []byte {
	if i >= len(text) || text[i] != ' ' {
		return nil
	}
	end := i + 1
	for end < len(text) && text[end]|0x20-'a' < 26 {
		end++
	}
	return text[i+1 : end]
}
