version: "2"
linters:
  default: standard
  enable: [copyloopvar, errorlint, nilerr, revive, unconvert, usestdlibvars, wastedassign]
  settings:
    errcheck:
      exclude-functions:
        # Their errors are of no use, or come back from a later call.
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    revive:
      rules:
        - name: exported
        - name: package-comments
        - name: error-strings
        - name: indent-error-flow
        - name: receiver-naming
        - name: unreachable-code
        - name: var-naming
  exclusions:
    generated: disable
    rules:
      # A file that is written has its Close checked; a deferred one only cleans up.
      - linters: [errcheck]
        source: '^\s*defer .*\.(Close|Stop|Remove|RemoveAll)\('
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
