version: "2"

linters:
  default: standard
  enable:
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - misspell
    - modernize
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usetesting
  settings:
    errcheck:
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    nolintlint:
      require-explanation: true
      require-specific: true
    # The layers of docs/architecture.md. Each rule names what a layer may not know.
    depguard:
      rules:
        only-lsp-speaks-lsp:
          files: ["!**/lsp/**", "!$test"]
          deny:
            - { pkg: go.lsp.dev, desc: only lsp knows the protocol }
            - { pkg: unicode/utf16, desc: everything below lsp speaks byte offsets }
        below-the-front-ends:
          files: ["!**/cmd/**", "!**/lsp/**", "!$test"]
          deny:
            - { pkg: github.com/synthls/synthls/lsp, desc: imports point down }
            - { pkg: github.com/spf13/cobra, desc: only cmd knows flags }
        below-the-use-cases:
          files: ["!**/cmd/**", "!**/lsp/**", "!**/internal/app/**", "!**/internal/ide/**", "!$test"]
          deny:
            - { pkg: github.com/synthls/synthls/internal/app, desc: imports point down }
            - { pkg: github.com/synthls/synthls/internal/ide, desc: imports point down }
        ide-only-reads:
          files: ["**/internal/ide/**", "!$test"]
          deny:
            - { pkg: github.com/synthls/synthls/internal/app, desc: ide only reads }
            - { pkg: github.com/synthls/synthls/internal/mutate, desc: ide only reads }
            - { pkg: github.com/synthls/synthls/internal/process, desc: typing never starts a command }
            - { pkg: os/exec, desc: typing never starts a command }
        domains:
          files: ["**/{modality,synth,contract,schema}/**", "**/internal/{jsondoc,specrules,pathset}/**", "!$test"]
          deny:
            - { pkg: github.com/synthls/synthls/internal/workspace, desc: imports point down }
            - { pkg: github.com/synthls/synthls/internal/mutate, desc: declare an interface for internal/app to supply }
        modality:
          files: ["**/modality/**", "**/internal/{scan,readout,predicate}/**", "!$test"]
          deny:
            - { pkg: github.com/synthls/synthls/synth, desc: the domains do not know each other }
            - { pkg: github.com/synthls/synthls/contract, desc: the domains do not know each other }
            - { pkg: os, desc: modality does no I/O }
            - { pkg: net, desc: modality does no I/O }
        synth:
          files: ["**/synth/**", "!$test"]
          deny:
            - { pkg: github.com/synthls/synthls/modality, desc: the domains do not know each other }
            - { pkg: github.com/synthls/synthls/contract, desc: the domains do not know each other }
        contract:
          files: ["**/contract/**", "!$test"]
          deny:
            - { pkg: github.com/synthls/synthls/modality, desc: the domains do not know each other }
            - { pkg: github.com/synthls/synthls/synth, desc: the domains do not know each other }
        foundations:
          files:
            - "**/schema/**"
            - "**/internal/{database,diag,jsondoc,markdown,patch,process,text,tree}/**"
            - "!$test"
          deny:
            - { pkg: github.com/synthls/synthls/modality, desc: imports point down }
            - { pkg: github.com/synthls/synthls/synth, desc: imports point down }
            - { pkg: github.com/synthls/synthls/contract, desc: imports point down }
  exclusions:
    presets: [std-error-handling]
    paths: [node_modules]

formatters:
  enable: [gofmt, goimports]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
