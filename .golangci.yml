version: "2"
run:
  tests: true
linters:
  default: standard
  disable:
    - govet # .ci/run runs it by itself
  enable:
    - errorlint
    - misspell
    - unconvert
  settings:
    misspell:
      ignore-rules: [aproval, descripton, exemple, modle, quarante, sytem] # slips that tests make on purpose, and French
  exclusions:
    presets:
      - std-error-handling
formatters:
  enable:
    - gofmt
issues:
  max-same-issues: 0
