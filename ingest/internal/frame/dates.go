package frame

import (
	"fmt"
	"regexp"
	"strings"
)

// A dateOrder says how a table writes dates such as 03/01/2026, which one of them alone may not show.
type dateOrder uint8

const (
	unknownOrder dateOrder = iota
	dayFirst
	monthFirst
)

var slashedDate = regexp.MustCompile(`^(\d\d?)[/-](\d\d?)[/-](\d{4})\b`)

// learn takes the order from the first date that reads only one way.
func (o *dateOrder) learn(cell string) {
	if *o != unknownOrder {
		return
	}
	pastTwelve := func(number string) bool { return len(number) == 2 && number > "12" }
	switch m := slashedDate.FindStringSubmatch(cell); {
	case m == nil:
	case pastTwelve(m[1]):
		*o = dayFirst
	case pastTwelve(m[2]):
		*o = monthFirst
	}
}

// spelled returns cell with its date from the year down, if the order is known.
func (o *dateOrder) spelled(cell string) string {
	if len(cell) < len("1/1/2006") || !strings.ContainsAny(cell[:len("01/")], "/-") {
		return cell
	}
	o.learn(cell)
	m := slashedDate.FindStringSubmatch(cell)
	if m == nil || *o == unknownOrder {
		return cell
	}
	if *o == dayFirst {
		m[1], m[2] = m[2], m[1]
	}
	return fmt.Sprintf("%s/%02s/%02s%s", m[3], m[1], m[2], cell[len(m[0]):])
}
