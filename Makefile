# Each target installs what it needs, so any of them works on a fresh Debian or Ubuntu machine.

SHELL := bash
.SHELLFLAGS := -euo pipefail -c

# The benchmarks' outside inputs, and further options for the tool that a target runs.
DATA ?= ../shared/data
WEIGHTS ?= ../shared/peers/mobilenet_v3_small_embedder.tflite
ARGS ?=

# Where `make install` puts the commands.
PREFIX ?= /usr/local
DESTDIR ?=
# What `make static` builds for.
ARCHES ?= amd64 arm64

# The commit's time comes first, so that dpkg takes each later build for an upgrade.
RELEASE := 0.2.0
VERSION := $(RELEASE)$(shell TZ=UTC git log -1 --format=+git%cd.%h --date=format-local:%Y%m%d%H%M%S 2>/dev/null)

CACHE := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/turnsight
export PATH := $(CACHE)/go/bin:$(PATH)

# Everything with OpenCV gets the same tags and flags, so Go's cache compiles GoCV once.
TAGS := opencv,gocv_specific_modules,gocv_videoio,gocv_features2d
OPENCV = $(shell pkg-config --max-version=4.5.99 opencv4 2>/dev/null && echo 'CGO_CXXFLAGS="-O2 -g -include $(CURDIR)/scripts/opencv45.h"')
COMMANDS := -ldflags '-w -X turnsight/internal/cli.version=$(VERSION)' ./cmd/edge ./tools/pack
MAIN_JOB := go test -tags $(TAGS) ./deploy -count 1 -v -run MainJob -args
KERNEL_PACKAGES := ./internal/simd ./features ./segment

# The cross-build. The sysroot is of this machine's release, so the cross compiler's C library matches it.
HOST_ARCH := $(if $(filter aarch64,$(shell uname -m)),arm64,amd64)
SYSROOT := $(CACHE)/sysroot-arm64
SYSROOT_LIB := $(SYSROOT)/usr/lib/aarch64-linux-gnu
CROSS_PACKAGES := g++-aarch64-linux-gnu mmdebstrap
CROSS := GOARCH=arm64 CGO_ENABLED=1 CC=aarch64-linux-gnu-gcc CXX=aarch64-linux-gnu-g++ \
	CGO_CPPFLAGS="-DNDEBUG -I$(SYSROOT)/usr/include/opencv4 -I$(SYSROOT)/usr/include/aarch64-linux-gnu/opencv4" \
	CGO_LDFLAGS="$(patsubst %,$(SYSROOT_LIB)/libopencv_%.so,videoio features2d imgcodecs imgproc highgui core) -Wl,--allow-shlib-undefined"
QEMU := qemu-aarch64-static -L $(SYSROOT) -E LD_LIBRARY_PATH=$(SYSROOT_LIB)/blas:$(SYSROOT_LIB)/lapack

SETUP := scripts/setup.sh $(CACHE)/go
OPENCV_PACKAGES := g++ pkg-config libopencv-dev
TEST_PACKAGES := chromium fonts-liberation mosquitto qemu-user-static ffmpeg imagemagick assimp-utils gstreamer1.0-tools gstreamer1.0-plugins-base gstreamer1.0-plugins-good

GOLANGCI_VERSION := v2.15.0
GOLANGCI := $(CACHE)/bin/golangci-lint-$(GOLANGCI_VERSION)
NFPM_VERSION := v2.48.0
NFPM := $(CACHE)/bin/nfpm-$(NFPM_VERSION)
LINT_ENV := $(CACHE)/lint
PEER_ENV := $(CACHE)/peer
THESIS_ENV := $(CACHE)/thesis
SIFT_ENV := $(CACHE)/sift
BENCH_OPTIONS = --data "$(DATA)" --weights "$(WEIGHTS)" --cache "$(CACHE)/bench" $(ARGS)

.PHONY: help setup setup-go setup-build setup-cross downloads build arm64 static install uninstall deb demo
.PHONY: test test-arm64 test-deb test-image test-opencv test-plc test-bench lint bench accuracy clutter thesis chaos soak latency

help: ## list these targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "make %-12s %s\n", $$1, $$2 }' Makefile

setup: ## install the system packages and the Go that building and testing need
	@$(SETUP) $(OPENCV_PACKAGES) $(TEST_PACKAGES)

setup-go:
	@$(SETUP)

setup-build:
	@$(SETUP) $(OPENCV_PACKAGES)

setup-cross:
	@$(SETUP) $(OPENCV_PACKAGES) $(CROSS_PACKAGES)

downloads: $(SYSROOT) $(LINT_ENV)/bin/python

build: setup-build ## build bin/edge and bin/pack, with OpenCV
	$(OPENCV) go build -tags $(TAGS) -o bin/ $(COMMANDS)

ifeq ($(HOST_ARCH),arm64)
arm64: build
	install -D -t bin/arm64 bin/edge bin/pack
else
arm64: setup-cross $(SYSROOT) ## cross-build bin/arm64/edge and bin/arm64/pack, with OpenCV
	$(OPENCV) $(CROSS) go build -tags $(TAGS),customenv -o bin/arm64/ $(COMMANDS)
endif

static: setup-go ## build both commands without OpenCV, in bin/static/amd64 and bin/static/arm64
	for arch in $(ARCHES); do CGO_ENABLED=0 GOOS=linux GOARCH=$$arch go build -o bin/static/$$arch/ $(COMMANDS); done

install: build ## copy both commands and their completion to PREFIX (/usr/local)
	install -D -t "$(DESTDIR)$(PREFIX)/bin" bin/edge bin/pack
	for name in edge pack; do install -D -m 644 deploy/completion.bash "$(DESTDIR)$(PREFIX)/share/bash-completion/completions/$$name"; done

uninstall:
	rm -f "$(DESTDIR)$(PREFIX)"/{bin,share/bash-completion/completions}/{edge,pack}

deb: build arm64 static $(NFPM) ## write the packages to dist/: turnsight, and turnsight-static without OpenCV
	rm -f dist/turnsight*.deb
	for commands in $(if $(filter amd64,$(HOST_ARCH)),bin) bin/arm64 bin/static/*; do scripts/package.sh $(NFPM) $(VERSION) $$commands; done

demo: build ## teach generated parts, play them through the daemon and show what a subscriber receives
	@$(if $(findstring --picture,$(ARGS)),$(SETUP) chromium fonts-liberation)
	$(OPENCV) go run -tags $(TAGS) ./tools/demo $(ARGS)

test: setup ## run the tests: with OpenCV, without it, without assembly, and on an emulated Cortex-A57
	$(OPENCV) go test -tags $(TAGS) -parallel 8 ./... # most parallel tests only wait
	go build ./...
	go vet ./...
	go test ./capture
	go test -tags noasm $(KERNEL_PACKAGES)
	GOARCH=arm64 go test -exec "qemu-aarch64-static -cpu cortex-a57" $(KERNEL_PACKAGES)

test-arm64: setup arm64 ## run the main job on an emulated Cortex-A57 and Cortex-A76
	$(OPENCV) $(MAIN_JOB) -commands "$(CURDIR)/bin/arm64" -kernel neon -with "$(QEMU) -cpu cortex-a57" -with "$(QEMU) -cpu cortex-a76"

test-deb: setup deb ## as root, install the packages in a clean root and run the main job from each
	@$(SETUP) mmdebstrap
	$(OPENCV) scripts/test-deb.sh $(MAIN_JOB)

test-image: setup ## as root, build Dockerfile.arm64 with buildah and run the main job in it
	@$(SETUP) mmdebstrap buildah
	$(OPENCV) scripts/test-image.sh $(MAIN_JOB)

test-opencv: setup ## build with the OpenCV releases nearest to JetPack's, and run the main job (needs micromamba)
	scripts/test-opencv.sh $(CACHE) $(TAGS) $(MAIN_JOB)

test-plc: setup ## run the Node-RED example against a Modbus server (needs npm)
	npm install --silent --no-audit --no-fund --prefix $(CACHE)/node-red node-red@4.1
	go test ./deploy -count 1 -v -run NodeRED -args -node-red $(CACHE)/node-red/node_modules/.bin/node-red

test-bench: $(LINT_ENV)/bin/python ## test the benchmarks' own arithmetic (needs micromamba)
	$< -m unittest discover --buffer bench

lint: setup-build $(LINT_ENV)/bin/python $(GOLANGCI) ## check the Go, the Python and the scripts (needs micromamba)
	@$(SETUP) shellcheck
	shellcheck .ci/run scripts/*.sh deploy/{postinst,prerm,postrm}
	gofmt -l . | { ! grep . || { echo "these files need gofmt -w" >&2; false; }; }
	go vet ./...
	GOARCH=arm64 go vet ./...
	$(OPENCV) go vet -tags $(TAGS) ./...
	$(OPENCV) $(GOLANGCI) run --build-tags $(TAGS)
	$(LINT_ENV)/bin/ruff check --config bench/pyproject.toml .
	$(LINT_ENV)/bin/ruff format --config bench/pyproject.toml --check .
	$(LINT_ENV)/bin/mypy --config-file bench/pyproject.toml .

bench: $(PEER_ENV)/bin/python build static ## time Turnsight and a CNN in one run (needs micromamba, DATA and WEIGHTS)
	@$(SETUP) ffmpeg
	$< bench/speed.py $(BENCH_OPTIONS)
	$(if $(ARGS),,$(MAKE) --no-print-directory clutter ARGS="--rows speed")
	$(if $(ARGS),,$(MAKE) --no-print-directory latency)

accuracy: $(PEER_ENV)/bin/python build ## score Turnsight and a CNN (needs the same; ARGS=--help lists options)
	$< bench/accuracy.py $(BENCH_OPTIONS)
	$(if $(ARGS),,$(MAKE) --no-print-directory clutter ARGS="--rows accuracy")

clutter: $(SIFT_ENV)/bin/python build ## only the rows of those two that are in clutter, beside OpenCV's SIFT
	$< bench/clutter.py $(BENCH_OPTIONS)

thesis: $(THESIS_ENV)/bin/python setup-go ## repeat the thesis's experiments (needs micromamba and DATA)
	go run ./bench/thesis --data "$(DATA)" --python $< $(ARGS)

.PHONY: neon
neon: setup-go ## estimate the NEON kernels' cycles, and a frame's time on a Jetson
	@$(SETUP) llvm-19 qemu-user-static ffmpeg
	go run ./bench/neon

chaos: ## pass 10,000 parts while the broker, the daemon and the stream are cut (5 minutes)
chaos: FULL := -parts 10000 -fps 180 -faults 16 -gap-limit 0.2
soak: ## run a million frames and watch for leaks (up to 20 minutes)
soak: FULL := -frames 1000000 -samples 50 -slack-mb 3
latency: ## time a station from frame to subscriber (1 minute)
latency: FULL := -triggers 1000 -frame-limit 2ms -verdict-limit 5ms
# These are tests, run at full length. With CI set, a missing Mosquitto is a failure and no skip.
chaos soak latency: setup
	CI=true $(OPENCV) go test -tags $(TAGS) -v -count 1 -timeout 0 -run '(?i)^Test$@$$' ./bench/$@ $(FULL) $(ARGS)

$(GOLANGCI): | setup-build
	GOBIN=$(@D) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_VERSION)
	mv $(@D)/golangci-lint $@

$(NFPM): | setup-go
	GOBIN=$(@D) go install github.com/goreleaser/nfpm/v2/cmd/nfpm@$(NFPM_VERSION)
	mv $(@D)/nfpm $@

$(SYSROOT): | setup-cross
	scripts/sysroot.sh $@ arm64

$(LINT_ENV)/bin/python: PACKAGES := ruff=0.16 mypy=2.3
$(PEER_ENV)/bin/python: PACKAGES := tensorflow-cpu=2.19 scikit-learn scipy ruff mypy
$(THESIS_ENV)/bin/python: PACKAGES := mahotas=1.4.18 scikit-learn
$(SIFT_ENV)/bin/python: PACKAGES := 'py-opencv=4.13=headless*' scikit-learn scipy
$(LINT_ENV)/bin/python $(PEER_ENV)/bin/python $(THESIS_ENV)/bin/python $(SIFT_ENV)/bin/python:
	@command -v micromamba >/dev/null || { \
		echo "This target gets its Python tools from conda-forge with micromamba, which is not on PATH." \
		"Install it (one file: https://mamba.readthedocs.io, under Micromamba Installation) and try again." >&2; false; }
	micromamba create --yes --quiet --override-channels --channel conda-forge --prefix $(@:/bin/python=) \
		python=3.11 numpy pillow $(PACKAGES)
