package stamp

import (
	"strconv"
	"testing"
	"time"
	_ "time/tzdata"
)

var now = time.Date(2026, 1, 10, 0, 0, 0, 0, time.UTC)

// Times without a zone are read two hours east. An empty result is no time.
var spelt = map[string]string{
	"2026-03-01T12:00:00Z":                      "2026-03-01T12:00:00Z",
	"2026-03-01t12:00:00.1234567891z":           "2026-03-01T12:00:00.123456789Z",
	"2026-03-01 14:00:00,25":                    "2026-03-01T12:00:00.25Z",
	"2026-03-01T13:00:00+0100":                  "2026-03-01T12:00:00Z",
	"2026-03-01T06:30:00-05:30":                 "2026-03-01T12:00:00Z",
	"2026-03-01 13:00:00+01":                    "2026-03-01T12:00:00Z",
	"2026-03-01 13:00:00.5 +0100 CET m=+0.1":    "2026-03-01T12:00:00.5Z",
	"2026-03-01 04:00:00 PST":                   "2026-03-01T12:00:00Z",
	"2016-12-31T23:59:60Z":                      "2017-01-01T00:00:00Z",
	"2026-3-1 14:00:00":                         "2026-03-01T12:00:00Z",
	"2026-03-01T12:00Z":                         "2026-03-01T12:00:00Z",
	"01/Mar/2026:13:00:00 +0100":                "2026-03-01T12:00:00Z",
	"2026/03/01 14:00:00":                       "2026-03-01T12:00:00Z",
	"01.03.2026 14:00:00":                       "2026-03-01T12:00:00Z",
	"3/1/2026 2:00:00 PM":                       "2026-03-01T12:00:00Z",
	"Mar 01, 2026 12:00:00 AM":                  "2026-02-28T22:00:00Z",
	"Sun, 01 Mar 2026 12:00:00 GMT":             "2026-03-01T12:00:00Z",
	"Sun Mar  1 12:00:00 UTC 2026":              "2026-03-01T12:00:00Z",
	"Sun Mar 01 2026 13:00:00 GMT+0100 (Paris)": "2026-03-01T12:00:00Z",
	"20260301T120000Z":                          "2026-03-01T12:00:00Z",
	"Jan  9 14:00:00":                           "2026-01-09T12:00:00Z",
	"Dec 31 14:00:00":                           "2025-12-31T12:00:00Z",
	"Feb 29 14:00:00":                           "2024-02-29T12:00:00Z",
	"1772366400":                                "2026-03-01T12:00:00Z",
	"1772366400.25":                             "2026-03-01T12:00:00.25Z",
	"1772366400250.5":                           "2026-03-01T12:00:00.2505Z",
	"1772366400000001":                          "2026-03-01T12:00:00.000001Z",
	"1772366400000000001":                       "2026-03-01T12:00:00.000000001Z",
	"1.7723664e+09":                             "2026-03-01T12:00:00Z",
	"0001-01-01T00:00:00Z":                      "1677-09-21T00:12:45Z",
	"9999-12-31T23:59:59Z":                      "2262-04-11T23:47:15Z",
	"2026-02-30T12:00:00Z":                      "",
	"2026-03-01T24:00:00Z":                      "",
	"03/01/2026 14:00:00":                       "",
	"23/04/2026 14:00:00":                       "2026-04-23T12:00:00Z",
	"04-23-2026 14:00:00":                       "2026-04-23T12:00:00Z",
	"23/04/2026, 2:00:00 pm":                    "2026-04-23T12:00:00Z",
	"4/4/2026 14:00":                            "2026-04-04T12:00:00Z",
	"23/14/2026 14:00:00":                       "",
	"2026-03-01 02:00:00.5 PM":                  "2026-03-01T12:00:00.5Z",
	"2026-03-01 12:00:00 a.m. UTC":              "2026-03-01T00:00:00Z",
	"2026-03-01 12:00:00PM +00:00":              "2026-03-01T12:00:00Z",
	"2026-03-01 02:00:00 PMU lost":              "2026-03-01T00:00:00Z",
	"Mar 1, 2026, 2:00:00\u202fPM":              "2026-03-01T12:00:00Z",
	"2026-03-01 14:00:00:250":                   "2026-03-01T12:00:00.25Z",
	"2026-03-01 09:00:00 -03 [7] LOG:  a":       "2026-03-01T12:00:00Z",
	"2026-03-01 14:00:00 -12 degrees":           "2026-03-01T12:00:00Z",
	"2026-03-01 17:30:00 GMT+5:30":              "2026-03-01T12:00:00Z",
	"2026-03-01 22:30:00 ACDT":                  "2026-03-01T12:00:00Z",
	"2026-03-01T13:00:00CET":                    "2026-03-01T12:00:00Z",
	"01-Mar-2026 13:00:00 Europe/Paris":         "2026-03-01T12:00:00Z",
	"01-Jul-2026 08:00:00 America/New_York":     "2026-07-01T12:00:00Z",
	"2026-03-01 14:00:00 Europe/Nowhere":        "2026-03-01T12:00:00Z",
	"260301 14:00:00":                           "2026-03-01T12:00:00Z",
	"1-Mar-2026::14:00:00":                      "2026-03-01T12:00:00Z",
	"2026年3月1日 14:00:00":                        "2026-03-01T12:00:00Z",
	"Marker 1 14:00:00":                         "",
	"5003":                                      "",
	"17723664000000000000":                      "",
	"":                                          "",
}

func TestValue(t *testing.T) {
	p := NewParser(time.FixedZone("", 2*60*60), now)
	for text, want := range spelt {
		got := ""
		if ns := p.Value([]byte(text)); ns != None {
			got = time.Unix(0, ns).UTC().Format(time.RFC3339Nano)
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

// FuzzValue holds the parser to the standard library, and checks that neither
// what it remembers nor the bytes after a value sway it.
func FuzzValue(f *testing.F) {
	for text := range spelt {
		f.Add("2026-03-01T12:00:00Z", text)
	}
	f.Fuzz(func(t *testing.T, earlier, text string) {
		zone := time.FixedZone("", -3600)
		got := NewParser(zone, now).Value([]byte(text)[:len(text):len(text)])
		used := NewParser(zone, now)
		used.Value([]byte(earlier))
		if again := used.Value([]byte(text + "1234567890123456")[:len(text)]); again != got {
			t.Errorf("%d after %q, but %d alone", again, earlier, got)
		}
		if _, n, _ := used.Prefix([]byte(text)); n > len(text) {
			t.Errorf("read %d bytes", n)
		}
		if want, err := time.Parse(time.RFC3339Nano, text); err == nil && want.Format(time.RFC3339Nano) == text {
			if _, offset := want.Zone(); want.Year() > 1678 && want.Year() < 2262 && max(offset, -offset) < 24*3600 && got != want.UnixNano() {
				t.Errorf("got %d, want %d", got, want.UnixNano())
			}
		}
		if n, err := strconv.ParseUint(text, 10, 33); err == nil && n >= minEpochSeconds && len(text) < 19 && got != int64(n)*1e9 {
			t.Errorf("got %d", got)
		}
	})
}
