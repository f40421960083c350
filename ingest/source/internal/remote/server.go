package remote

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/logtriage/logtriage/ingest/source"
)

// dialTime is long enough for a lost packet, and short enough that a wrong address is soon reported.
const dialTime = 10 * time.Second

// Settings names the environment variables that set up a store. A store may lack some.
type Settings struct {
	Address, Example        string // the variable, and a value to suggest
	User, Password          string
	Token, TokenFile        string
	Scheme                  string // that goes before the token
	Header                  string // names the header for the login, if that is not Authorization
	CA, Cert, Key, Insecure string
	Proxy                   string
}

// Connect returns a client for the store, and its address with no login in it.
func (s Settings) Connect() (c *Client, address string, err error) {
	text := strings.TrimSpace(os.Getenv(s.Address))
	if text == "" {
		return nil, "", source.WithHint(fmt.Errorf("%s is not set", s.Address), "for example, export %s=%s", s.Address, s.Example)
	}
	u, err := url.Parse(text)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" { // not repeated, as it may hold a password
		return nil, "", source.WithHint(fmt.Errorf("%s is not an http or https address", s.Address), "for example, export %s=%s", s.Address, s.Example)
	}
	c = &Client{
		AddressHint:     "check " + s.Address,
		CertificateHint: "name the file of its certificate authority in " + s.CA,
		LoginHint:       fmt.Sprintf("check %s and %s, or %s: the login may have expired", s.User, s.Password, s.Token),
	}
	if c.Transport, err = s.transport(); err != nil {
		return nil, "", err
	}
	inAddress, _ := u.User.Password()
	user, password := cmp.Or(os.Getenv(s.User), u.User.Username()), cmp.Or(os.Getenv(s.Password), inAddress)
	basic, header := base64.StdEncoding.EncodeToString([]byte(user+":"+password)), cmp.Or(os.Getenv(s.Header), "Authorization")
	c.Sign = func(r *http.Request, _ []byte) error {
		token, err := s.token() // each time, as a token in a file is renewed
		if c.Hide(token, basic, password); token != "" {
			r.Header.Set(header, s.Scheme+" "+token)
		} else if user != "" || password != "" {
			r.Header.Set(header, "Basic "+basic)
		}
		return err
	}
	return c, u.Scheme + "://" + u.Host + strings.TrimRight(u.EscapedPath(), "/"), nil
}

func (s Settings) token() (string, error) {
	path := os.Getenv(s.TokenFile)
	if path == "" {
		return strings.TrimSpace(os.Getenv(s.Token)), nil
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return "", fmt.Errorf("%s: %w", s.TokenFile, err)
	}
	return strings.TrimSpace(string(text)), nil
}

func (s Settings) transport() (*http.Transport, error) {
	config := &tls.Config{InsecureSkipVerify: os.Getenv(s.Insecure) == "true"}
	if path := os.Getenv(s.CA); path != "" {
		pem, err := os.ReadFile(path)
		if config.RootCAs = x509.NewCertPool(); err == nil && !config.RootCAs.AppendCertsFromPEM(pem) {
			err = errors.New("the file holds no certificate in PEM")
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", s.CA, err)
		}
	}
	if path := os.Getenv(s.Cert); path != "" {
		pair, err := tls.LoadX509KeyPair(path, os.Getenv(s.Key))
		if err != nil {
			return nil, fmt.Errorf("%s and %s: %w", s.Cert, s.Key, err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	t := &http.Transport{
		Proxy: http.ProxyFromEnvironment, DialContext: (&net.Dialer{Timeout: dialTime}).DialContext, TLSClientConfig: config,
		TLSHandshakeTimeout: dialTime, MaxIdleConnsPerHost: 2 * parallel, IdleConnTimeout: time.Minute,
	}
	if text := os.Getenv(s.Proxy); text != "" {
		proxy, err := url.Parse(text)
		if err != nil {
			return nil, fmt.Errorf("%s is not an address", s.Proxy)
		}
		t.Proxy = http.ProxyURL(proxy)
	}
	return t, nil
}
