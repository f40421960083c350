# CORPUS names a folder of labelled logs, for the suites that need one.
CORPUS ?=
corpus := $(if $(CORPUS),--corpus $(CORPUS))

# Programs from conda-forge are installed here, on demand, by micromamba.
tools := $(CURDIR)/.cache/tools
conda = micromamba create --yes --quiet --prefix $(tools)/$(1) --override-channels --channel conda-forge $(2)

platforms := linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64

.PHONY: build release test golden test-race test-arm64 test-spark test-stores bench-stores fuzz lint lint-python cross bench accuracy limits pgo

build:
	CGO_ENABLED=0 go build -o logtriage ./cmd/logtriage

# Archives, deb and rpm packages and their checksums, in .cache/release. The go command takes the version from git's tag.
release: $(tools)/release/bin/goreleaser
	mkdir -p .cache/help
	CGO_ENABLED=0 go build -trimpath -buildvcs=true -pgo=off -o .cache/help/logtriage ./cmd/logtriage
	go run ./cmd/logtriage/internal/helpgen .cache/help/logtriage .cache/help
	VERSION=$$(.cache/help/logtriage --version | cut -d' ' -f2) $< release --snapshot --clean --timeout 2h

test:
	go test -pgo=off ./...

# Rewrites the expected outputs after a deliberate change. Read the diff.
golden:
	go test -pgo=off ./cmd/logtriage -run TestScripts/golden -update

test-race:
	go test -race -pgo off -timeout 40m ./...

# The hot path as other processors run it. It needs qemu-aarch64, of Debian's qemu-user.
test-arm64:
	CGO_ENABLED=0 GOARCH=arm64 go test -pgo off -exec qemu-aarch64 ./ingest/internal/layout ./ingest/internal/stamp ./signature/internal/mask ./signature/quickhash
	CGO_ENABLED=0 GOARCH=arm64 go test -pgo off -exec qemu-aarch64 -run 'Memo|Mask|Fast|Formats|Tape' ./signature ./ingest ./aggregate

FUZZTIME ?= 10m
fuzz:
	.ci/fuzz $(FUZZTIME)

test-spark: $(tools)/spark/bin/spark-submit
	cmd/spark/check.sh $(tools)/spark test

# The tests start and stop each server, on loopback. Linux only.
journal-remote := /lib/systemd/systemd-journal-remote
stores := LOGTRIAGE_SERVERS=$(tools)/stores go test ./ingest/source/storetest -pgo=off -count=1 -timeout 30m

test-stores: $(tools)/stores/bin/minio $(journal-remote)
	$(stores) -run TestReal -v

bench-stores: $(tools)/stores/bin/minio $(journal-remote)
	$(stores) -run '^$$' -bench Stores -benchtime 3x

lint: $(tools)/lint/bin/golangci-lint lint-python
	go vet ./...
	$< run ./...
	.ci/lint-page

lint-python: $(tools)/spark/bin/spark-submit $(tools)/bench/bin/duckdb
	$(tools)/spark/bin/ruff check --config cmd/spark/pyproject.toml bench/speed
	$(tools)/spark/bin/ruff format --check --config cmd/spark/pyproject.toml bench/speed
	$(tools)/spark/bin/mypy --strict --cache-dir .cache/mypy --python-executable $(tools)/bench/bin/python bench/speed
	cmd/spark/check.sh $(tools)/spark lint

cross:
	for p in $(platforms); do CGO_ENABLED=0 GOOS=$${p%/*} GOARCH=$${p#*/} go build -trimpath -pgo off ./... || exit 1; done

# ARGS picks comparisons or a size, as in: make bench ARGS="--size 100MB plain"
bench: $(tools)/bench/bin/duckdb
	PATH="$(<D):$$PATH" go run ./bench/speed $(ARGS)

# Renews the profile that guides the compiler.
pgo:
	mkdir -p .cache
	go test ./cmd/logtriage -pgo off -run '^$$' -bench Scan -benchtime 3x -o .cache/scan.test -cpuprofile .cache/scan.prof
	go tool pprof -proto -ignore 'bench/gen' -output cmd/logtriage/default.pgo .cache/scan.prof

limits:
	go run ./bench/limits

accuracy:
	go run ./bench/accuracy $(corpus)

$(tools)/lint/bin/golangci-lint:
	$(call conda,lint,golangci-lint=2)

# mypy takes Spark's types from pyspark itself, so the linters live beside it.
$(tools)/spark/bin/spark-submit:
	$(call conda,spark,python=3.12 pyspark=4 openjdk=21 ruff mypy)

$(tools)/bench/bin/duckdb:
	$(call conda,bench,duckdb-cli=1.5 python=3.12 polars=1)

$(tools)/release/bin/goreleaser:
	$(call conda,release,goreleaser=2)

$(tools)/stores/bin/minio:
	$(call conda,stores,minio-server opensearch=3 kubernetes-server kubernetes-client etcd loki-logcli moto flask flask-cors awscli opensearch-py)

$(journal-remote):
	apt-get update -qq
	DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends systemd-journal-remote >/dev/null
