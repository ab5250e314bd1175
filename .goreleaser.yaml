# Builds the archives in dist/, and publishes nothing. See docs/guides/install.md.
version: 2
project_name: tenon

builds:
  - &build
    id: tenon
    binary: tenon
    main: ./cmd/tenon
    env: [CGO_ENABLED=0]
    targets: [linux_amd64, linux_arm64, darwin_arm64, windows_amd64]
    flags: [-trimpath]
    ldflags: ["-s -w -X {{ .ModulePath }}/internal/cli.version=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
  - <<: *build
    id: plancheck
    binary: plancheck
    main: ./cmd/plancheck

snapshot:
  version_template: "{{ .Version }}-snapshot.{{ .ShortCommit }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    wrap_in_directory: true
    files: [LICENSE, README.md, docs/**/*]

checksum:
  name_template: checksums.txt

changelog:
  disable: true

release:
  disable: true
