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
    # The floors of docs/architecture.md, from the top. Each rule lists all that its floor may import from this module.
    depguard:
      rules:
        protocol:
          files: ["!${base-path}/lsp/**", "!$test"]
          deny:
            - { pkg: go.lsp.dev, desc: only lsp knows the protocol }
            - { pkg: unicode/utf16, desc: everything below lsp speaks byte offsets }
        flags:
          files: ["!${base-path}/cmd/**", "!$test"]
          deny:
            - { pkg: github.com/spf13/cobra, desc: only cmd knows flags }
        app:
          list-mode: lax
          files: ["${base-path}/internal/app/**", "!$test"]
          allow:
            - github.com/synthls/synthls/internal
            - github.com/synthls/synthls/contract
            - github.com/synthls/synthls/modality
            - github.com/synthls/synthls/schema
            - github.com/synthls/synthls/synth
          deny:
            - { pkg: github.com/synthls/synthls, desc: app stands below the front ends }
        ide:
          list-mode: lax
          files: ["${base-path}/internal/ide/**", "!$test"]
          allow:
            - github.com/synthls/synthls/internal/base
            - github.com/synthls/synthls/internal/ide
            - github.com/synthls/synthls/internal/workspace
            - github.com/synthls/synthls/modality
            - github.com/synthls/synthls/schema
            - github.com/synthls/synthls/synth
          deny:
            - { pkg: github.com/synthls/synthls, desc: ide only reads }
            - { pkg: github.com/synthls/synthls/internal/base/process, desc: typing starts no command }
            - { pkg: github.com/synthls/synthls/internal/measure, desc: typing starts no command }
            - { pkg: os/exec, desc: typing starts no command }
        workspace:
          list-mode: lax
          files: ["${base-path}/internal/workspace/**", "!$test"]
          allow:
            - github.com/synthls/synthls/internal/base
            - github.com/synthls/synthls/schema
          deny:
            - { pkg: github.com/synthls/synthls, desc: workspace knows files and not their meaning }
        write:
          list-mode: lax
          files: ["${base-path}/internal/write/**", "!$test"]
          allow:
            - github.com/synthls/synthls/internal/base
            - github.com/synthls/synthls/internal/write
            - github.com/synthls/synthls/contract
          deny:
            - { pkg: github.com/synthls/synthls, desc: the writer knows only the change contract }
        modality:
          list-mode: lax
          files: ["${base-path}/modality/**", "!$test"]
          allow:
            - github.com/synthls/synthls/internal/base/diag
            - github.com/synthls/synthls/internal/base/english
            - github.com/synthls/synthls/internal/base/lazy
            - github.com/synthls/synthls/internal/base/manifest
            - github.com/synthls/synthls/internal/base/markdown
            - github.com/synthls/synthls/internal/base/sorted
            - github.com/synthls/synthls/internal/base/text
            - github.com/synthls/synthls/modality
            - github.com/synthls/synthls/schema
          deny:
            - { pkg: github.com/synthls/synthls, desc: the domains do not know each other }
            - { pkg: os, desc: modality does no I/O }
            - { pkg: net, desc: modality does no I/O }
        synth:
          list-mode: lax
          files: ["${base-path}/synth/**", "!$test"]
          allow:
            - github.com/synthls/synthls/internal/base
            - github.com/synthls/synthls/internal/measure
            - github.com/synthls/synthls/schema
            - github.com/synthls/synthls/synth
          deny:
            - { pkg: github.com/synthls/synthls, desc: the domains do not know each other }
        contract:
          list-mode: lax
          files: ["${base-path}/contract/**", "!$test"]
          allow:
            - github.com/synthls/synthls/internal/base
            - github.com/synthls/synthls/internal/measure
            - github.com/synthls/synthls/contract
          deny:
            - { pkg: github.com/synthls/synthls, desc: the domains do not know each other }
        measure:
          list-mode: lax
          files: ["${base-path}/internal/measure/**", "!$test"]
          allow:
            - github.com/synthls/synthls/internal/base
            - github.com/synthls/synthls/internal/measure
          deny:
            - { pkg: github.com/synthls/synthls, desc: measure knows commands and files and no domain }
        schema:
          list-mode: lax
          files: ["${base-path}/schema/**", "!$test"]
          allow:
            - github.com/synthls/synthls/internal/base
            - github.com/synthls/synthls/schema
          deny:
            - { pkg: github.com/synthls/synthls, desc: schema stands below the domains }
        base:
          list-mode: lax
          files: ["${base-path}/internal/base/**", "!$test"]
          allow:
            - github.com/synthls/synthls/internal/base
          deny:
            - { pkg: github.com/synthls/synthls, desc: plumbing knows no domain }
  exclusions:
    presets: [std-error-handling]
    paths: [node_modules]

formatters:
  enable: [gofmt, goimports]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
