# A thin front for CMake. BUILD names the build folder, and CMAKE_FLAGS adds to the first configuration.
MAKEFLAGS += --no-print-directory
BUILD ?= build
JOBS ?= $(shell nproc)
TARGET ?= all
PYTHON ?= python3
PREFIX ?= /usr/local

.PHONY: all demo test test-sanitizers test-threads bench lint fuzz docs install clean

all: $(BUILD)/configured
	@cmake --build $(BUILD) --parallel $(JOBS) --target $(TARGET)

$(BUILD)/configured:
	cmake -S . -B $(BUILD) $(if $(wildcard $(BUILD)/CMakeCache.txt),,$(if $(shell command -v ninja),-G Ninja)) $(CMAKE_FLAGS)
	@touch $@

demo: all
	$(BUILD)/briskcc $(if $(wildcard /dev/nvidiactl),-arch=native,-deviceemu) examples/mandelbrot.cu -o $(BUILD)/mandelbrot
	$(BUILD)/mandelbrot

test: all
	@$(PYTHON) tests/run.py $(BUILD) $(TESTS)

test-sanitizers:
	@$(MAKE) test BUILD=build-sanitize CMAKE_FLAGS='-DBRISK_SANITIZE=address,undefined -DCMAKE_BUILD_TYPE=Debug'

test-threads:
	@$(MAKE) test BUILD=build-threads CMAKE_FLAGS='-DBRISK_SANITIZE=thread -DCMAKE_BUILD_TYPE=Debug' TARGET=nvrtc13 \
		TESTS='tests/nvrtc/circumstances.c tests/reuse'

bench: all
	$(PYTHON) bench/cases.py --build $(BUILD) $(BENCH_FLAGS)

lint: all
	.ci/lint $(BUILD)

fuzz: all
	$(PYTHON) tests/fuzz/run.py --briskcc $(BUILD)/briskcc $(FUZZ_FLAGS)

# The option reference, the manual page and the shell completion are all made from `briskcc --help`.
docs: all
	$(PYTHON) cmake/option_docs.py markdown $(BUILD)/briskcc docs/options.md

install: all
	cmake --install $(BUILD) --prefix $(PREFIX)

clean:
	rm -rf $(BUILD)
