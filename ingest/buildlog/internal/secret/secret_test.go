package secret

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

var environment = []string{
	"DEPLOY_TOKEN=quiet/marmot", "DATABASE_URL=postgres://app:Qw7zebra@db/inv", "API_SECRET=first-line\nsecond-line", "USE_PASSWORD=true",
	"DB_PASSWORD=otter", "CARD_CVV=4821", "CI_TOKEN=k9z", "PGPASSWORD=test",
	"HOME=/home/builder", "PWD=/src/inv", "OLDPWD=/src/old",
}

func TestValuesAreHiddenHoweverTheyArrive(t *testing.T) {
	const (
		text = "quiet/marmot quiet%2Fmarmot cXVpZXQvbWFybW90 Qw7zebra\n second-line true /home/builder /src/inv /src/old db/inv quiet otter potters 4821 48210 k9z test"
		want = "[REDACTED] [REDACTED] [REDACTED] [REDACTED]\n [REDACTED] true /home/builder /src/inv /src/old db/inv quiet [REDACTED] potters [REDACTED] 48210 [REDACTED] test"
	)
	for _, r := range []io.Reader{strings.NewReader(text), iotest.OneByteReader(strings.NewReader(text))} {
		if got, err := io.ReadAll(In(environment).Reader(r)); err != nil || string(got) != want {
			t.Errorf("got %q, %v", got, err)
		}
	}
}

func FuzzReader(f *testing.F) {
	f.Add("quiet/quiet/marmotQw7zebrafirst-line")
	values := In(environment)
	f.Fuzz(func(t *testing.T, text string) {
		got, err := io.ReadAll(values.Reader(iotest.OneByteReader(strings.NewReader(text))))
		if want := values.Hide([]string{text})[0]; err != nil || string(got) != want {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	})
}
