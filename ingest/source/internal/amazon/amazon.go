// Package amazon signs requests to AWS, with the settings that its own tools use.
package amazon

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/smithy-go/logging"

	"github.com/logtriage/logtriage/ingest/source"
	"github.com/logtriage/logtriage/ingest/source/internal/remote"
)

// LoginHint says what to do about credentials that are missing or refused.
const LoginHint = "check AWS_PROFILE or AWS_ACCESS_KEY_ID; if the login has expired, run aws sso login"

// A Service is one of AWS's, in one region.
type Service struct {
	*remote.Client
	Region   string // may be empty, and may be changed between requests
	Endpoint string // the user's own, if any
}

// Connect returns the service that has this name in signatures, and this id in settings.
func Connect(ctx context.Context, name, id string) (*Service, error) {
	settings, err := config.LoadDefaultConfig(ctx, config.WithLogger(logging.Nop{}), config.WithHTTPClient(awshttp.NewBuildableClient()))
	if err != nil {
		return nil, source.WithHint(errors.New(remote.Quote(err.Error())), "check AWS_PROFILE and ~/.aws/config")
	}
	s := &Service{Region: settings.Region, Client: &remote.Client{
		AddressHint: "check AWS_REGION and AWS_ENDPOINT_URL", LoginHint: LoginHint,
		CertificateHint: "name the file of its certificate authority in AWS_CA_BUNDLE",
	}}
	if s.Endpoint, err = endpoint(ctx, settings, id); err != nil {
		return nil, err
	}
	transport := settings.HTTPClient.(*awshttp.BuildableClient).GetTransport()
	transport.DisableCompression = true // an object is wanted as it is stored
	s.Transport = transport
	s.Sign = func(r *http.Request, body []byte) error {
		keys, err := settings.Credentials.Retrieve(r.Context())
		if err != nil {
			return source.WithHint(fmt.Errorf("no AWS credentials: %s", remote.Quote(err.Error())), LoginHint)
		}
		s.Hide(keys.SessionToken, keys.SecretAccessKey, keys.AccessKeyID)
		sum := sha256.Sum256(body)
		hash := hex.EncodeToString(sum[:])
		r.Header.Set("X-Amz-Content-Sha256", hash)
		signer := v4.NewSigner(func(o *v4.SignerOptions) { o.DisableURIPathEscaping = name == "s3" })
		return signer.SignHTTP(r.Context(), keys, r, hash, name, s.Region, time.Now())
	}
	return s, nil
}

// endpoint takes the first of the environment and the profile that names one, for this service or else for all.
func endpoint(ctx context.Context, settings aws.Config, id string) (string, error) {
	if ignore, _, _ := config.GetIgnoreConfiguredEndpoints(ctx, settings.ConfigSources); ignore {
		return "", nil
	}
	var address string
	for _, from := range settings.ConfigSources {
		switch from := from.(type) {
		case config.EnvConfig:
			own, _, _ := from.GetServiceBaseEndpoint(ctx, id) // does not fail
			address = cmp.Or(address, own, from.BaseEndpoint)
		case config.SharedConfig:
			own, _, _ := from.GetServiceBaseEndpoint(ctx, id)
			address = cmp.Or(address, own, from.BaseEndpoint)
		}
	}
	if u, err := url.Parse(address); address != "" && (err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https") {
		return "", source.WithHint(errors.New("the AWS endpoint is not an http or https address"), "check AWS_ENDPOINT_URL")
	}
	return strings.TrimRight(address, "/"), nil
}

// Domain returns the end of the host names in the service's region.
func (s *Service) Domain() string {
	if strings.HasPrefix(s.Region, "cn-") {
		return s.Region + ".amazonaws.com.cn"
	}
	return s.Region + ".amazonaws.com"
}

// IsRegion reports whether name could be a region's, and so is safe in a host name.
func IsRegion(name string) bool {
	return name != "" && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-") == ""
}

// Hinted adds the hint for a login to err if the refusal is about one, which AWS often calls a bad request.
func Hinted(err error) error {
	code, _, _ := strings.Cut(remote.RefusalOf(err).Words, ":")
	for _, word := range []string{"Token", "Signature", "AccessDenied", "UnrecognizedClient"} {
		if strings.Contains(code, word) {
			return source.WithHint(err, LoginHint)
		}
	}
	return err
}
