# Nothing here installs a package: scripts/run and scripts/test do that.

VERSION := 0.3.0
BUILD ?= build
PREFIX ?= /usr/local
CFLAGS ?= -O3 -g

# Of the folders that are named after a system, only this one's are built.
SYSTEM ?= linux
.DEFAULT_GOAL := all
include packaging/$(SYSTEM).mk
PYTHON_SYSTEM := probes/counters/$(SYSTEM)/treeprobe_system.py

# The model's bits depend on -ffp-contract=off, so it comes after the user's flags.
STANDARD := -std=c11 -I. -DTREEPROBE_VERSION='"$(VERSION)"' -DLEDGER_FILE='"$(LEDGER)"' \
	-DPYTHON_WORKER_FILE='"$(PYTHON_WORKER)"' -DPYTHON_SYSTEM_FILE='"$(PYTHON_SYSTEM)"' \
	-DCUDA_INJECTION_FILE='"$(CUDA_INJECTION)"' \
	-DSYSTEM_HEADER='"base/os/$(SYSTEM)/system.h"' $(TARGET_FLAGS)
# Only these folders may call the system. The others are compiled as plain C11, where the
# standard headers hide such calls. scripts/check-includes keeps the other headers out.
SYSTEM_CODE := $(addsuffix /%,$(wildcard base/os/$(SYSTEM) probes/*/$(SYSTEM)) probes/ledger tests)
system_flags = $(if $(filter $(SYSTEM_CODE),$(1)),$(SYSTEM_FLAGS))
EXACT := -ffp-contract=off -fno-fast-math
WARNINGS := -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wformat=2 -Wundef -Wvla \
	-Wstrict-prototypes -Wmissing-prototypes -Wcast-align -Wwrite-strings -Wno-psabi \
	-Werror=implicit-function-declaration $(if $(STRICT),-Werror)
# A stray double would change the model's bits. clang would also report every use of NAN.
WARNINGS += $(if $(findstring clang,$(shell $(CC) --version)),,-Wdouble-promotion)
COMPILE = $(CC) $(STANDARD) $(call system_flags,$<) $(CPPFLAGS) $(CFLAGS) $(SHAREABLE) $(EXACT) -MMD -MP

FOLDERS := bench kernels probes reports base
SUPERVISOR_FOLDERS := cli commands search experiment target environment privacy supervisor
NATIVE_ONLY := bench/worker/native_worker.o bench/worker/sampler/% probes/stacks/%
SOURCES := $(filter-out $(LEFT_OUT),$(sort $(shell find $(FOLDERS) -name '*.c' -not -path '*/$(OTHER_SYSTEM)/*')))
OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(filter-out probes/ledger/% probes/cuda/injection.c,$(SOURCES)))
TEST_SOURCES := $(wildcard tests/unit/*.c tests/cli/*.c tests/support/*.c)
TEST_OBJECTS := $(TEST_SOURCES:%.c=$(BUILD)/%.o)
FUZZ_SOURCES := $(wildcard tests/fuzz/*.c)
FAKE_SOURCES := $(wildcard tests/fakes/*.c)
FAKES := $(FAKE_SOURCES:%.c=$(BUILD)/%.so)
ALL_CODE := $(sort $(shell find $(FOLDERS) tests -name '*.[ch]' -o -name '*.inc' -o -name '*.cpp' -o -name '*.cl'))
PYTHON_MODULES := $(wildcard bench/python/*.py bench/commands/bundle/parts/*.py) $(PYTHON_SYSTEM)
PYTHON_TESTS := $(shell find tests -name '*.py')
PYTHON_SCRIPTS = $(shell grep -ld skip '^\#!.*python' scripts/*)
PYTHON_WORK := $(wildcard scripts/work/*.py docs/examples/*.py)
TIDY := $(addprefix tidy/,$(SOURCES) $(TEST_SOURCES) $(FAKE_SOURCES) $(FUZZ_SOURCES) \
	tests/miscompiled/wrong_loops.c $(wildcard tests/$(SYSTEM)/*.c))

.DELETE_ON_ERROR:
.PHONY: all install uninstall deb tarball fuzz fuzzers
.PHONY: test test-programs test-sanitized test-oclgrind format benchmark onedal clean
.PHONY: lint tidy-system tidy-onedal $(TIDY)

all: $(PROGRAM)

$(PROGRAM): $(OBJECTS) $(RESOURCES)
	$(CC) $(TARGET_FLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARIES)

# Each as SOURCE:PLACE, below the prefix.
INSTALLED := $(BUILD)/treeprobe:bin/treeprobe $(BUILD)/treeprobe.1:share/man/man1/treeprobe.1 \
	$(BUILD)/completion:share/bash-completion/completions/treeprobe \
	bench/engines/treeprobe_plugin.h:include/treeprobe_plugin.h \
	bench/commands/leak/valgrind.supp:share/treeprobe/valgrind.supp \
	packaging/slurm/treeprobe.sbatch:share/treeprobe/treeprobe.sbatch \
	$(foreach file,README.md CHANGELOG.md LICENSE $(wildcard docs/*.* docs/*/*.*),$(file):share/doc/treeprobe/$(file))

$(BUILD)/treeprobe.1: $(BUILD)/treeprobe
	$< --man >$@

$(BUILD)/completion: $(BUILD)/treeprobe
	$< --completion >$@

install: $(BUILD)/treeprobe.1 $(BUILD)/completion
	@for pair in $(INSTALLED); do \
		install -D -m 644 "$${pair%:*}" "$(DESTDIR)$(PREFIX)/$${pair#*:}" || exit; done
	chmod 755 "$(DESTDIR)$(PREFIX)/bin/treeprobe"

uninstall:
	@for pair in $(INSTALLED); do rm -f "$(DESTDIR)$(PREFIX)/$${pair#*:}"; done
	@for folder in $(addprefix share/doc/treeprobe/,docs/examples docs/samples docs) share/doc/treeprobe share/treeprobe; do \
		[ ! -d "$(DESTDIR)$(PREFIX)/$$folder" ] || rmdir "$(DESTDIR)$(PREFIX)/$$folder"; done

deb tarball: $(BUILD)/treeprobe
	+scripts/package $@ $(VERSION) $(BUILD)

# For the tarball: it finds its libraries beside itself, wherever that is.
$(BUILD)/treeprobe-relocatable: $(OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -s -o $@ $^ $(LIBRARIES) -Wl,--enable-new-dtags,-rpath,'$$ORIGIN/../lib/treeprobe'

tarball: $(BUILD)/treeprobe-relocatable

$(BUILD)/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(COMPILE) $(WARNINGS) -c -o $@ $<
	@sed -n 's|^EMBED_TEXT(.*, "\(.*\)");|$@: \1\n\1:|p' $< >>$(@:.o=.d)

# The ledger goes into the executable, which hands it to its workers. It replaces malloc, so it
# takes none of CFLAGS, where a sanitizer may be. It has its own copy of the compiler's unwinder: a
# bare machine may lack the shared one, which also allocates while it holds its lock.
$(LEDGER): $(wildcard probes/ledger/*) Makefile
	@mkdir -p $(@D)
	$(CC) $(STANDARD) $(SYSTEM_FLAGS) $(CPPFLAGS) -O2 $(WARNINGS) -shared -o $@ $(LEDGER_SOURCES) $(LEDGER_FLAGS)

$(BUILD)/bench/commands/leak/ledger_setup.o: $(LEDGER)

# This goes into the executable too, and the user's Python loads it. The linker keeps only what its
# one function needs.
$(PYTHON_WORKER): $(filter-out $(NATIVE_ONLY:%=$(BUILD)/%) $(foreach folder,$(SUPERVISOR_FOLDERS),$(BUILD)/bench/$(folder)/%),$(OBJECTS))
	$(CC) $(TARGET_FLAGS) $(CFLAGS) $(LDFLAGS) -s -shared -Wl,--gc-sections -o $@ $^ $(PYTHON_WORKER_LIBRARIES)

$(BUILD)/bench/supervisor/worker_command.o: $(PYTHON_WORKER)
$(BUILD)/bench/supervisor/python_files.o: $(PYTHON_SYSTEM)

# This is embedded too, and CUDA's driver loads it into the user's program.
$(CUDA_INJECTION): $(addprefix $(BUILD)/probes/cuda/,injection.o cupti.o tally.o) $(filter $(BUILD)/base/%,$(OBJECTS))
	$(CC) $(TARGET_FLAGS) $(CFLAGS) $(LDFLAGS) -s -shared -Wl,--gc-sections -o $@ $^ $(CUDA_INJECTION_LIBRARIES)

# So the linker can drop the functions that would bring other libraries into that program.
$(BUILD)/base/%.o: SHAREABLE += -ffunction-sections

$(BUILD)/bench/supervisor/cuda_trace.o: $(CUDA_INJECTION)

$(BUILD)/tests/%.o: tests/%.c Makefile
	@mkdir -p $(@D)
	$(COMPILE) -Wall -Wextra -Wno-psabi $(if $(STRICT),-Werror) -c -o $@ $<

# Fakes are loaded into processes with and without sanitizers, so they never have one.
$(BUILD)/tests/fakes/%.so: tests/fakes/%.c Makefile
	@mkdir -p $(@D)
	$(CC) $(STANDARD) -D_GNU_SOURCE -O1 -g -Wall -Wextra $(if $(STRICT),-Werror) -MMD -MP -shared -fPIC -o $@ $< -ldl \
		$(if $(findstring stub_engine,$@),-l:libOpenCL.so.1)

$(BUILD)/treeprobe-tests: $(TEST_OBJECTS) $(filter-out %/main.o,$(OBJECTS))
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(TEST_LIBRARIES) -lcriterion \
	    -Wl,--wrap=criterion_internal_test_setup,--wrap=criterion_internal_test_teardown

$(BUILD)/treeprobe-miscompiled: $(BUILD)/tests/miscompiled/wrong_loops.o $(OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARIES) -Wl,--wrap=gbt_find_loops

test-programs: $(BUILD)/treeprobe $(BUILD)/treeprobe-miscompiled $(BUILD)/treeprobe-tests $(FAKES)

test: test-programs
	$(BUILD)/treeprobe-tests $(TEST_FLAGS)

SANITIZERS := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer

test-sanitized:
	LSAN_OPTIONS=suppressions=$(CURDIR)/tests/fixtures/lsan.supp:print_suppressions=0 \
	ASAN_OPTIONS=allocator_may_return_null=1:handle_segv=0:intercept_tls_get_addr=0:verify_asan_link_order=0 \
	$(MAKE) test BUILD=$(BUILD)/sanitized CFLAGS='$(SANITIZERS)'

$(BUILD)/fuzz-%: $(BUILD)/tests/fuzz/%.o $(filter-out %/main.o,$(OBJECTS))
	$(CC) $(CFLAGS) -fsanitize=fuzzer $(LDFLAGS) -o $@ $^ $(TEST_LIBRARIES)

FUZZ_SECONDS ?= 600
fuzzers:
	$(MAKE) CC=clang BUILD=$(BUILD)/fuzz CFLAGS='$(SANITIZERS) -fsanitize=fuzzer-no-link' \
		$(FUZZ_SOURCES:tests/fuzz/%.c=$(BUILD)/fuzz/fuzz-%)

fuzz: fuzzers $(BUILD)/treeprobe
	scripts/fuzz $(BUILD) $(FUZZ_SECONDS)

test-oclgrind: test-programs
	scripts/check-kernels $(BUILD)

lint: $(TIDY)
	clang-format --dry-run --Werror $(ALL_CODE)
	shellcheck -x .ci/* packaging/*.sh packaging/slurm/* $$(grep -lEd skip '^#!.*sh$$' scripts/*)
	scripts/check-includes
	ruff check --no-cache packaging probes $(PYTHON_MODULES) $(PYTHON_SCRIPTS) $(PYTHON_WORK) $(PYTHON_TESTS)
	ruff format --no-cache --check packaging probes $(PYTHON_MODULES) $(PYTHON_SCRIPTS) $(PYTHON_WORK) $(PYTHON_TESTS)
	mypy --strict --cache-dir $(BUILD)/mypy $(PYTHON_MODULES)
	mypy --strict --cache-dir $(BUILD)/mypy packaging/python/treeprobe
	mypy --strict --cache-dir $(BUILD)/mypy --platform win32 probes/counters/windows/*.py packaging/python/treeprobe
	mypy --strict --cache-dir $(BUILD)/mypy --ignore-missing-imports --no-site-packages $(PYTHON_WORK)
	for script in $(PYTHON_SCRIPTS) packaging/*.py; do MYPYPATH=scripts mypy --strict --cache-dir $(BUILD)/mypy $$script || exit; done

# The functions are short, so the analyzer needs fewer steps for each than its default of 225000.
$(TIDY): tidy/%:
	@clang-tidy --quiet $* -- $(STANDARD) $(call system_flags,$*) $(CPPFLAGS) \
		-Xclang -analyzer-config -Xclang max-nodes=20000 2>/dev/null

# For the cross build: `lint` sees the code that the systems share.
tidy-system: $(foreach target,$(TIDY),$(if $(findstring /$(SYSTEM)/,$(target)),$(target)))

format:
	clang-format -i $(ALL_CODE)

benchmark: $(BUILD)/treeprobe
	scripts/benchmark $(BUILD)/treeprobe $(BENCHMARK_FLAGS)

# ONEDAL is the prefix that oneDAL is installed under.
ONEDAL ?= $(CONDA_PREFIX)
ONEDAL_FLAGS = -std=c++17 -Ibench/engines -isystem $(ONEDAL)/include -isystem $(ONEDAL)/include/dal
onedal:
	@mkdir -p $(BUILD)
	$(CXX) $(ONEDAL_FLAGS) -O2 -g -Wall -Wextra -shared -fPIC -o $(BUILD)/onedal.so \
		bench/engines/example/onedal.cpp -Wl,--no-as-needed,--disable-new-dtags,-rpath,$(abspath $(ONEDAL))/lib \
		$(wildcard $(addprefix $(ONEDAL)/lib/lib*dal_,core.so* thread.so*) \
		$(addprefix $(ONEDAL)/lib/libdaal_,core.so thread.so) $(addprefix $(ONEDAL)/lib/,libtbb.so.2 libtbbmalloc.so.2))

# oneDAL's own constructors make virtual calls.
tidy-onedal:
	clang-tidy --quiet --checks=-clang-analyzer-optin.cplusplus.VirtualCall bench/engines/example/onedal.cpp \
		-- $(ONEDAL_FLAGS)

clean:
	rm -rf $(BUILD)

-include $(OBJECTS:.o=.d) $(TEST_OBJECTS:.o=.d) $(FAKES:.so=.d) \
	$(BUILD)/tests/miscompiled/wrong_loops.d $(BUILD)/probes/cuda/injection.d
