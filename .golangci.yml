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
    # Which of this module's packages may import which. Tests may import anything. In a lax rule the
    # longest match wins, so "allow" makes exceptions to "deny". A name is a prefix unless it ends in $.
    depguard:
      rules:
        # A package with no rule of its own, as a new one is, imports none of the others.
        default:
          list-mode: lax
          files:
            - $all
            - "!$test"
            # Commands and the tests' rigs may import anything.
            - "!${config-path}/cmd/**"
            - "!${config-path}/tools/**"
            - "!${config-path}/bench/**"
            - "!${config-path}/internal/testkit/**"
            - "!${config-path}/internal/testline/**"
            - "!${config-path}/internal/web/webtest/**"
            # These have rules below.
            - "!${config-path}/capture/**"
            - "!${config-path}/segment/**"
            - "!${config-path}/features/**"
            - "!${config-path}/pom/**"
            - "!${config-path}/infer/**"
            - "!${config-path}/modelpack/**"
            - "!${config-path}/learn/clutter/**"
            - "!${config-path}/learn/folder/**"
            - "!${config-path}/learn/linear/**"
            - "!${config-path}/internal/mesh/**"
            - "!${config-path}/internal/render/**"
            - "!${config-path}/internal/report/**"
            - "!${config-path}/internal/web/editor/**"
            - "!${config-path}/internal/calibration/**"
            - "!${config-path}/internal/signing/**"
            - "!${config-path}/internal/synth/**"
            - "!${config-path}/internal/track/**"
            - "!${config-path}/internal/publish/**"
            - "!${config-path}/internal/station/**"
            - "!${config-path}/internal/config/**"
            - "!${config-path}/internal/panel/**"
            - "!${config-path}/learn/*.go"
            - "!${config-path}/internal/web/*.go"
          deny: &downward
            - { pkg: turnsight/, desc: "a package imports only what its rule in .golangci.yml allows" }
        frame:
          files: ["${config-path}/frame/**", "!$test"]
          allow: [$gostd]
        mixture:
          files: ["${config-path}/mixture/**", "!$test"]
          allow: [$gostd, gonum.org/v1/gonum]
        capture:
          list-mode: lax
          files: ["${config-path}/capture/**", "!$test"]
          allow: [turnsight/frame, turnsight/capture, turnsight/internal/simd]
          deny: *downward
        pixels:
          list-mode: lax
          files: ["${config-path}/segment/**", "${config-path}/features/**", "${config-path}/pom/**", "!$test"]
          allow: [turnsight/frame, turnsight/internal/simd, turnsight/internal/spread]
          deny: *downward
        infer:
          list-mode: lax
          files: ["${config-path}/infer/**", "!$test"]
          allow: [turnsight/frame, turnsight/features, turnsight/mixture, turnsight/pom, turnsight/internal/simd]
          deny: *downward
        modelpack:
          list-mode: lax
          files: ["${config-path}/modelpack/**", "!$test"]
          allow: [turnsight/frame, turnsight/features, turnsight/mixture, turnsight/pom, turnsight/infer, turnsight/internal/disk, turnsight/internal/spread]
          deny: *downward
        learn:
          list-mode: lax
          files: ["${config-path}/learn/*.go", "!$test"]
          allow: [turnsight/frame, turnsight/capture, turnsight/segment, turnsight/features, turnsight/mixture, turnsight/pom, turnsight/infer, turnsight/modelpack, turnsight/learn/, turnsight/internal/mesh, turnsight/internal/simd, turnsight/internal/spread]
          deny: *downward
        clutter:
          list-mode: lax
          files: ["${config-path}/learn/clutter/**", "!$test"]
          allow: [turnsight/frame, turnsight/capture, turnsight/pom, turnsight/modelpack, turnsight/learn/linear, turnsight/internal/simd, turnsight/internal/spread]
          deny: *downward
        folder:
          list-mode: lax
          files: ["${config-path}/learn/folder/**", "!$test"]
          allow: [turnsight/frame, turnsight/capture, turnsight/infer, turnsight/internal/disk, turnsight/internal/mesh, turnsight/internal/render]
          deny: *downward
        linear:
          list-mode: lax
          files: ["${config-path}/learn/linear/**", "!$test"]
          allow: [turnsight/internal/simd]
          deny: *downward
        meshes:
          list-mode: lax
          files: ["${config-path}/internal/mesh/**", "${config-path}/internal/render/**", "!$test"]
          allow: [turnsight/frame, turnsight/capture, turnsight/internal/disk, turnsight/internal/mesh]
          deny: *downward
        report:
          list-mode: lax
          files: ["${config-path}/internal/report/**", "!$test"]
          allow: [turnsight/capture, turnsight/features, turnsight/pom, turnsight/modelpack, turnsight/learn, turnsight/internal/disk]
          deny: *downward
        editor:
          list-mode: lax
          files: ["${config-path}/internal/web/editor/**", "!$test"]
          allow: [turnsight/capture, turnsight/pom, turnsight/infer, turnsight/modelpack, turnsight/learn, turnsight/internal/mesh, turnsight/internal/web$]
          deny: *downward
        plumbing:
          list-mode: lax
          files: ["${config-path}/internal/calibration/**", "${config-path}/internal/signing/**", "${config-path}/internal/synth/**", "${config-path}/internal/web/*.go", "!$test"]
          allow: [turnsight/frame, turnsight/internal/disk]
          deny: *downward
        track:
          list-mode: lax
          files: ["${config-path}/internal/track/**", "!$test"]
          allow: [turnsight/frame, turnsight/infer]
          deny: *downward
        publish:
          list-mode: lax
          files: ["${config-path}/internal/publish/**", "!$test"]
          allow: [turnsight/frame, turnsight/infer, turnsight/internal/disk, turnsight/internal/publish/]
          deny: *downward
        station:
          list-mode: lax
          files: ["${config-path}/internal/station/**", "!$test"]
          allow: [turnsight/frame, turnsight/capture, turnsight/features, turnsight/infer, turnsight/internal/calibration, turnsight/internal/disk, turnsight/internal/publish$, turnsight/internal/signing, turnsight/internal/track]
          deny: *downward
        config:
          list-mode: lax
          files: ["${config-path}/internal/config/**", "!$test"]
          allow: [turnsight/frame, turnsight/capture, turnsight/internal/publish$, turnsight/internal/station, turnsight/internal/track]
          deny: *downward
        panel:
          list-mode: lax
          files: ["${config-path}/internal/panel/**", "!$test"]
          allow: [turnsight/frame, turnsight/capture, turnsight/infer, turnsight/modelpack, turnsight/learn, turnsight/internal/disk, turnsight/internal/panel/, turnsight/internal/publish$, turnsight/internal/station, turnsight/internal/track, turnsight/internal/web$]
          deny: *downward
        opencv:
          list-mode: lax
          files: [$all, "!${config-path}/capture/**", "!$test"]
          deny:
            - { pkg: gocv.io/x/gocv, desc: OpenCV stays inside capture }

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
