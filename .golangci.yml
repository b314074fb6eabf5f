version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - nolintlint
    - reassign
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    # Which package may import which. Tests may import anything. In a lax rule
    # the longest match wins, so "allow" makes exceptions to "deny".
    depguard:
      rules:
        frame:
          files: ["**/frame/*.go", "!$test"]
          allow: [$gostd]
        simd:
          list-mode: lax
          files: ["**/internal/simd/*.go", "!$test"]
          deny: &downward
            - { pkg: turnsight/, desc: "a stage imports only what its rule in .golangci.yml allows" }
        mixture:
          files: ["**/mixture/*.go", "!$test"]
          allow: [$gostd, gonum.org/v1/gonum]
        capture:
          list-mode: lax
          files: ["**/capture/**", "!$test"]
          allow: [turnsight/frame, turnsight/capture, turnsight/internal/simd]
          deny: *downward
        pixels:
          list-mode: lax
          files: ["**/segment/*.go", "**/features/*.go", "**/pom/*.go", "!$test"]
          allow: [turnsight/frame, turnsight/internal/simd, turnsight/internal/spread]
          deny: *downward
        infer:
          list-mode: lax
          files: ["**/infer/*.go", "!$test"]
          allow: [turnsight/frame, turnsight/features, turnsight/mixture, turnsight/pom, turnsight/internal/simd]
          deny: *downward
        modelpack:
          list-mode: lax
          files: ["**/modelpack/*.go", "!$test"]
          allow: [turnsight/frame, turnsight/features, turnsight/mixture, turnsight/pom, turnsight/infer]
          deny: *downward
        learn:
          list-mode: lax
          files: ["**/learn/**", "!$test"]
          deny:
            - { pkg: turnsight/internal/panel, desc: learning knows nothing of the daemon }
            - { pkg: turnsight/internal/config, desc: learning knows nothing of the daemon }
            - { pkg: turnsight/internal/publish, desc: learning knows nothing of the daemon }
            - { pkg: turnsight/internal/station, desc: learning knows nothing of the daemon }
        web:
          list-mode: lax
          files: ["**/internal/web/*.go", "!$test"]
          deny: *downward
        station:
          list-mode: lax
          files: ["**/internal/station/*.go", "!$test"]
          deny:
            - { pkg: turnsight/internal/panel, desc: the loop knows its pages only as an Observer }
            - { pkg: turnsight/learn, desc: the loop learns nothing }
        synth:
          list-mode: lax
          files: ["**/internal/synth/*.go", "!$test"]
          allow: [turnsight/frame]
          deny: *downward
        opencv:
          list-mode: lax
          files: [$all, "!**/capture/**", "!$test"]
          deny:
            - { pkg: gocv.io/x/gocv, desc: OpenCV stays inside capture }

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
