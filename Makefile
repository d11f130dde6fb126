# make              build the plugin and the commands
# make demo         set up, build, and link a small program through Ingot
# make test         set up and run the tests; also test-slow, test-remote, test-ld64 and lint
# make cases        run end-to-end cases only: make cases ARGS=programs/wrap
# make stress       the long runs of docs/testing.md; test-random is the slice that CI runs
# make install      PREFIX=DIR, DESTDIR=DIR, LLVM=system or tuned; undo with uninstall
# make docs         write docs/options.md from the option table
# make package      build a .deb and a tarball
# make ENGINES=23   with any target: only the engines for these versions of LLVM
# make bench        compare with LLVMgold; ARGS go to the benchmark

PREFIX ?= /usr/local
LLVM ?= system
CARGO_TARGET_DIR ?= target
# Tests run in their package's directory, where a relative path would mean another place.
ifeq ($(filter /%,$(firstword $(CARGO_TARGET_DIR))),)
override CARGO_TARGET_DIR := $(CURDIR)/$(CARGO_TARGET_DIR)
endif

# Recipes read paths from the environment, where the shell leaves any character alone.
export BUILT := $(CARGO_TARGET_DIR)/release
export INSTALL_DIR := $(DESTDIR)$(if $(filter ~/%,$(firstword $(PREFIX))),$(PREFIX:~/%=$(HOME)/%),$(PREFIX))
export PACKAGE_DIR ?= $(CARGO_TARGET_DIR)/package
export CARGO_TARGET_DIR
export ENGINES

ifeq ($(LLVM),system)
export PLUGIN_FILE := $(BUILT)/libingot.so
else ifeq ($(LLVM),tuned)
export PLUGIN_FILE := $(CARGO_TARGET_DIR)/tuned/libingot.so
else
$(error LLVM=$(LLVM) is not a build; use LLVM=system or LLVM=tuned)
endif

RELEASE := --release --locked
# The workspace is built for LLVM 22. This selects the library for the other version.
LIBRARY_23 := -p ingot-lto --no-default-features --features llvm23
SHELL_SCRIPTS = .ci/run tests/bin/* $(shell find . -name target -prune -o -name '*.sh' -print)

# Cargo uses every core by itself, and packages must be installed before it starts.
.NOTPARALLEL:
.PHONY: all build build-all build-tests deps deps-test deps-bench demo test cases test-slow \
	test-remote test-ld64 test-random stress lint docs install uninstall package bench clean

all: build-all

# What a link needs.
build:
	cargo run $(RELEASE) -p ingot-builder -- "$$CARGO_TARGET_DIR"
	cargo build $(RELEASE) -p ingot

# What gets installed.
build-all: build
	cargo build $(RELEASE) -p ingot-remote
ifeq ($(LLVM),tuned)
	scripts/build-tuned.sh "$$PLUGIN_FILE"
endif

# The same selection as `cargo test` below, so that each crate is compiled once.
build-tests:
	cargo run $(RELEASE) -p ingot-builder -- "$$CARGO_TARGET_DIR"
	cargo build $(RELEASE) --workspace --bins --tests --examples

deps:
	@scripts/install-packages.sh build

deps-test:
	@scripts/install-packages.sh build test

deps-bench:
	@scripts/install-packages.sh build bench

demo: deps build
	@scripts/install.sh "$$CARGO_TARGET_DIR/demo" "$$BUILT" "$$BUILT/libingot.so" > /dev/null
	@examples/demo/run.sh "$$CARGO_TARGET_DIR/demo"

test: deps-test build-tests
	cargo test $(RELEASE) --workspace --no-fail-fast
	cargo test $(RELEASE) $(LIBRARY_23) --lib --test library

cases: build
	cargo build $(RELEASE) -p ingot-stress
	cargo test $(RELEASE) --test cases -- $(ARGS)

test-slow: deps-test build
	INGOT_TEST_SUITE=slow cargo test $(RELEASE) --test cases -- $(ARGS)

# Needs micromamba, unless LD64 names Apple's linker.
test-ld64: deps-test build
	LD64=$${LD64:-$$(scripts/conda-package.sh 'ld64_osx-64=956.6=llvm22*')/x86_64-apple-darwin13.4.0-ld} && \
		LD64=$$LD64 ENGINES=22 INGOT_TEST_SUITE=ld64 cargo test $(RELEASE) --test cases -- $(ARGS)

test-random: deps-test build-tests
	"$$BUILT/ingot-stress" --plugin "$$BUILT/libingot.so" --links 250 --ways 8

# Needs micromamba, for the versions of clang that Debian lacks.
stress: deps-test build-tests
	@scripts/install-packages.sh stress
	"$$BUILT/ingot-stress" --plugin "$$BUILT/libingot.so" --ways 16 $(ARGS)
	INGOT_TEST_MATRIX=all cargo test $(RELEASE) --workspace --test cases
	for version in 17 18 20 21; do folder=$$(scripts/conda-package.sh clang-$$version) || exit; \
		PATH=$$PATH:$$folder; done; \
	INGOT_TEST_SUITE=stress cargo test $(RELEASE) --workspace --test cases
	"$$BUILT/ingot-bench" prepare --suite cold --program spirv-tools --level O2 --corpus "$$CARGO_TARGET_DIR/corpus"
	stress/scale.sh "$$BUILT/libingot.so" "$$CARGO_TARGET_DIR/corpus/spirv-tools"

test-remote: deps-test build-tests
	cargo test $(RELEASE) --workspace --test buildbox

lint: deps-test
	cargo fmt --all --check
	cargo clippy $(RELEASE) --workspace --all-targets -- -D warnings
	RUSTDOCFLAGS='-D warnings' cargo doc $(RELEASE) --workspace --no-deps
	clang-format-22 --dry-run --Werror src/llvm/bridge/* c-headers/*.h tests/*.cpp
	@echo shellcheck; shellcheck $(SHELL_SCRIPTS)

docs: build
	@scripts/install.sh "$$CARGO_TARGET_DIR/demo" "$$BUILT" "$$BUILT/libingot.so" > /dev/null
	"$$CARGO_TARGET_DIR/demo/bin/ingot" help options --markdown > docs/options.md

# Under sudo, cargo is usually not on PATH; then install what `make` built.
install: $(if $(shell command -v cargo),build-all)
	@scripts/install.sh "$$INSTALL_DIR" "$$BUILT" "$$PLUGIN_FILE"

uninstall:
	@scripts/install.sh --remove "$$INSTALL_DIR"

package: build-all
	@scripts/package.sh "$$PACKAGE_DIR" "$$BUILT" "$$PLUGIN_FILE"

bench: deps-bench build
	cargo build $(RELEASE) -p ingot-stress
	cargo run $(RELEASE) -p ingot-bench -- --plugin "$$BUILT/libingot.so" --chart docs/performance.svg $(ARGS)

clean:
	cargo clean
