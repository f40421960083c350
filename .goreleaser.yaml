# For make release, which sets VERSION and writes .cache/help. Nothing is published.
version: 2
project_name: logtriage
dist: .cache/release

snapshot:
  version_template: '{{ trimprefix .Env.VERSION "v" }}'

builds:
  - main: ./cmd/logtriage
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath, -buildvcs=true]
    ldflags: [-s -w]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - wrap_in_directory: true
    format_overrides:
      - { goos: windows, formats: [zip] }
    files:
      - README.md
      - CHANGELOG.md
      - docs/*
      - { src: .cache/help/logtriage.1, dst: man/logtriage.1 }
      - { src: .cache/help/logtriage.bash, dst: completions/logtriage.bash }
      - { src: .cache/help/logtriage.fish, dst: completions/logtriage.fish }
      - { src: .cache/help/_logtriage, dst: completions/_logtriage }

nfpms:
  - formats: [deb, rpm]
    description: Summarises gigabytes of logs in a few kilobytes that say what broke and what started it
    maintainer: The logtriage project
    section: admin
    contents:
      - { src: README.md, dst: /usr/share/doc/logtriage/README.md }
      - { src: CHANGELOG.md, dst: /usr/share/doc/logtriage/CHANGELOG.md }
      - { src: docs/*, dst: /usr/share/doc/logtriage/docs/ }
      - { src: .cache/help/logtriage.1, dst: /usr/share/man/man1/logtriage.1 }
      - { src: .cache/help/logtriage.bash, dst: /usr/share/bash-completion/completions/logtriage }
      - { src: .cache/help/logtriage.fish, dst: /usr/share/fish/vendor_completions.d/logtriage.fish }
      - { src: .cache/help/_logtriage, dst: /usr/share/zsh/vendor-completions/_logtriage, packager: deb }
      - { src: .cache/help/_logtriage, dst: /usr/share/zsh/site-functions/_logtriage, packager: rpm }

checksum:
  name_template: SHA256SUMS
