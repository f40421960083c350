package stamp

// ambiguous marks a name that several zones share. It is skipped, and the default zone applies.
const ambiguous = 1

// zoneNames gives the common abbreviations' offsets, in minutes.
var zoneNames = [...]struct {
	name    string
	minutes int64
}{
	{"UTC", 0}, {"GMT", 0}, {"Z", 0}, {"WET", 0}, {"WEST", 60}, {"BST", 60}, {"CET", 60}, {"CEST", 120},
	{"EET", 120}, {"EEST", 180}, {"MSK", 180}, {"SGT", 480}, {"HKT", 480}, {"JST", 540}, {"KST", 540},
	{"AEST", 600}, {"AEDT", 660}, {"NZST", 720}, {"NZDT", 780}, {"EST", -300}, {"EDT", -240}, {"CDT", -300},
	{"MST", -420}, {"MDT", -360}, {"PST", -480}, {"PDT", -420}, {"CST", ambiguous}, {"IST", ambiguous},
}

// zoneAt reads the zone at text[i], if there is one, and returns its offset in seconds.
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
	if text[i] == ' ' {
		if offset, next, ok = numericZone(text, i+1); ok && (next-i > len(" +01") || next == len(text) || offset == 0) {
			return offset, next, true
		}
	}
	word := wordAfterSpace(text, i)
	for _, zone := range &zoneNames {
		if string(word) != zone.name {
			continue
		}
		next = i + 1 + len(word)
		if offset, end, ok := numericZone(text, next); ok { // GMT+0100
			return offset, end, true
		}
		return zone.minutes * 60, next, zone.minutes != ambiguous
	}
	return 0, i, false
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
