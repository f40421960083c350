package main

import (
	"errors"
	"os"

	"github.com/logtriage/logtriage/report/triage"
)

const modelHint = "use --llm-cmd 'ollama run MODEL', or --llm-url http://localhost:11434/v1 --model MODEL"

// modelFlags is the flags that name a language model.
type modelFlags struct{ given triage.Model }

func (f *modelFlags) register(fs *flagSet) {
	fs.StringVar(&f.given.Command, "llm-cmd", "", "the model is the shell command `CMD`: prompt on its input, reply on its output")
	fs.StringVar(&f.given.URL, "llm-url", "", "the model is at this OpenAI-compatible `URL` (key from OPENAI_API_KEY)")
	fs.StringVar(&f.given.Name, "model", "", "the `NAME` of the model to ask for at --llm-url")
	parsedVar(fs, &f.given.Timeout, "llm-timeout", "wait at most this `DURATION` for each reply (default 5m)", triage.ParseDuration)
}

// model returns the model that the flags name, or nil if they name none.
func (f *modelFlags) model() (*triage.Model, error) {
	m := f.given
	switch {
	case m.Command == "" && m.URL == "" && m.Name == "":
		return nil, nil
	case m.Command != "" && m.URL != "":
		return nil, triage.WithHint(errors.New("--llm-cmd and --llm-url cannot be used together"), modelHint)
	case m.Command == "" && m.URL == "":
		return nil, triage.WithHint(errors.New("--model needs --llm-url: there is no default endpoint"), modelHint)
	case m.URL != "" && m.Name == "":
		return nil, triage.WithHint(errors.New("--llm-url needs --model"), modelHint)
	}
	m.Key = os.Getenv("OPENAI_API_KEY")
	if err := m.Validate(); err != nil {
		return nil, triage.WithHint(err, modelHint)
	}
	return &m, nil
}
