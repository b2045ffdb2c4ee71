VERSION = 0.2.0
PREFIX = /usr/local
CFLAGS = -O2 -g

# Objects go to BUILD and programs to BIN, so that a second build can stand beside the first.
BUILD = .build
BIN = bin

WARNINGS = -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
FZ_CFLAGS = -std=c11 -D_GNU_SOURCE -DFZ_VERSION='"$(VERSION)"' -DFZ_BUILD='"$(BUILD)"' \
	-Ilib -pthread $(WARNINGS)
# --as-needed leaves each program with only the libraries that it calls.
LIBS = -Wl,--as-needed -ljq -lz -lxxhash -lpcre2-8 -lcurl -lblas -lseccomp -ldw -lelf -lcmark -lmd \
	-liberty -lm

BUILD_PACKAGES = gcc libc6-dev libjq-dev zlib1g-dev libxxhash-dev libpcre2-dev \
	libcurl4-openssl-dev libblas-dev libseccomp-dev libdw-dev libcmark-dev libmd-dev libiberty-dev
TEST_PACKAGES = $(shell sed 's/\#.*//' tests/packages)
INSTALL_PACKAGES = examples/common/install-packages

TOOLS = $(basename $(notdir $(wildcard tools/fz-*)))
PROGRAMS = $(TOOLS:%=$(BIN)/%)
STEP = $(BIN)/fz-campaign-step
SCRIPTS = $(filter-out $(TOOLS:%=bin/%) bin/fz-campaign-step,$(wildcard bin/fz-*))
UNITS = $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*.c tests/unit/*/*.c))
FUZZERS = $(patsubst %.c,$(BUILD)/%,$(wildcard tests/fuzz/*.c))
PAGES = $(wildcard man/*.[1-9])
PROMPTS = $(wildcard lib/model/prompts/*.txt)
LANGUAGES = $(sort $(wildcard lib/syntax/languages/*.lang))
PROFILES = $(sort $(wildcard lib/profiles/*/*))
ADAPTERS = $(wildcard $(addprefix tools/pytest-fz/,pytest-fz *.toml pytest_fz/*.py pytest_fz/py.typed) \
	tools/vitest-fz/*.*)
objects = $(patsubst %.c,$(BUILD)/%.o,$(wildcard $(1)))

all: $(PROGRAMS) $(STEP)

# One program under two names.
$(STEP): $(BIN)/fz-campaign
	ln -f $< $@

$(BUILD)/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(CC) $(FZ_CFLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<
	@sed -n -e 's|^FZ_INCLUDE_TEXT(.*, "\(.*\)");|$@: \1|p' \
		-e 's|^FZ_PROMPT(\(.*\));|$@: lib/model/prompts/\1.txt|p' $< >>$(@:.o=.d)

$(BUILD)/lib/syntax/language.o: $(BUILD)/languages
$(BUILD)/languages: lib/syntax/languages $(LANGUAGES)
	@mkdir -p $(@D)
	@for file in $(LANGUAGES); do \
		basename -z -s .lang $$file && cat $$file && printf '\0' || exit; done >$@

$(BUILD)/lib/profiles/profiles.o: $(BUILD)/profiles
$(BUILD)/profiles: $(wildcard lib/profiles/*) $(PROFILES)
	@mkdir -p $(@D)
	@for file in $(PROFILES); do \
		printf '%s\0' $${file#lib/profiles/} && cat $$file && printf '\0' || exit; done >$@

# It runs inside targets, so it does without CFLAGS, which may ask for a sanitizer.
$(BUILD)/lib/run/stock.o: $(BUILD)/preload.so
$(BUILD)/preload.so: $(wildcard lib/run/preload/*) Makefile
	@mkdir -p $(@D)
	$(CC) $(FZ_CFLAGS) -O2 -s -shared -fPIC -Wl,-z,initfirst,-z,now,-Bsymbolic \
		-o $@ $(filter %.c,$^) -ldl

$(BUILD)/lib/report/form.o: $(BUILD)/trackers
$(BUILD)/trackers: $(wildcard lib/profiles/*) $(filter %/tracker.json,$(PROFILES))
	@mkdir -p $(@D)
	@for file in $(filter %.json,$^); do \
		basename -z $${file%/*} && cat $$file && printf '\0' || exit; done >$@

$(BUILD)/libfz.a: $(call objects,lib/*/*.c)
	rm -f $@
	$(AR) rcs $@ $^

.SECONDEXPANSION:
$(PROGRAMS): $(BIN)/%: $$(call objects,tools/$$*.c tools/$$*/*.c tools/$$*/*/*.c) \
	 $(BUILD)/libfz.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -pthread -o $@ $^ $(LIBS)

# A test in tests/unit/fz-NAME gets that tool's code, all but its main.c.
tool_code = $(filter-out %/main.o,$(call objects,tools/$(1)/*.c tools/$(1)/*/*.c))
$(UNITS): %: %.o $$(call tool_code,$$(notdir $$(@D))) $(BUILD)/libfz.a
	$(CC) $(CFLAGS) $(LDFLAGS) -pthread -o $@ $^ $(LIBS)

$(FUZZERS): %: %.o $(BUILD)/libfz.a
	$(CC) $(CFLAGS) $(LDFLAGS) -fsanitize=fuzzer -pthread -o $@ $^ $(LIBS)

-include $(wildcard $(BUILD)/*/*.d $(BUILD)/*/*/*.d $(BUILD)/*/*/*/*.d)

units: $(UNITS)

fuzzers: $(FUZZERS)
	@tests/fuzz/run $^

# The targets below install what they need before they build.
ready:
	@$(INSTALL_PACKAGES) $(BUILD_PACKAGES)
	@$(MAKE) -s -j"$$(nproc)" all

test: ready
	@$(INSTALL_PACKAGES) $(TEST_PACKAGES)
	@$(MAKE) -s units
	@FZ_BIN="$(abspath $(BIN))" FZ_BUILD="$(abspath $(BUILD))" tests/run $(TESTS)

test-live: ready
	@$(INSTALL_PACKAGES) $(TEST_PACKAGES)
	@FZ_BIN="$(abspath $(BIN))" \
		FZ_LOCAL_MODEL="$${FZ_LOCAL_MODEL:-HuggingFaceTB/SmolLM2-135M-Instruct}" \
		examples/local-model/serve tests/run $(or $(TESTS),tests/live/*.bats)

fuzz:
	@$(INSTALL_PACKAGES) $(BUILD_PACKAGES) clang libclang-rt-dev
	@$(MAKE) -s -j"$$(nproc)" fuzzers CC=clang BUILD=.build/fuzz \
		CFLAGS='-O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all'

demo: ready
	@$(INSTALL_PACKAGES) gfortran
	@rm -rf $(BUILD)/demo-gfortran
	$(BIN)/fz-campaign --target gfortran -o $(BUILD)/demo-gfortran --time 30 --round-time 10
	@examples/tcc/run -t 20

demo-local: ready
	@examples/local-model/run

bench: ready
	tests/bench/run $(BENCH)

bench-crashes: ready
	tests/bench/crashes.py

lint:
	@$(INSTALL_PACKAGES) $(BUILD_PACKAGES)
	@FZ_CFLAGS="$(subst ",\",$(subst ',,$(FZ_CFLAGS)))" tests/lint $(FILES)

# zsh and sh leave the tilde of PREFIX=~/.local as it is.
root = $(DESTDIR)$(if $(filter ~%,$(firstword $(PREFIX))),$(subst ~,$(HOME),$(PREFIX)),$(PREFIX))
bindir = $(root)/bin
mandir = $(root)/share/man
datadir = $(root)/share/fz
bashdir = $(root)/share/bash-completion/completions
zshdir = $(root)/share/zsh/site-functions
# Those that users type. A campaign's own steps share its page.
COMMANDS = $(filter-out fz-campaign-%,$(notdir $(basename $(wildcard man/*.1))))

install: all
	install -d "$(bindir)" "$(datadir)/prompts" "$(datadir)/languages" "$(bashdir)" "$(zshdir)"
	install $(PROGRAMS) $(STEP) $(SCRIPTS) "$(bindir)"
	install -m 644 $(PROMPTS) "$(datadir)/prompts"
	install -m 644 $(LANGUAGES) "$(datadir)/languages"
	for file in $(PROFILES:lib/%=%); do install -D -m 644 lib/$$file "$(datadir)/$$file" || exit; done
	install -m 644 lib/model/models.json tools/fz-mine/suites.txt tools/completion/fz.bash "$(datadir)"
	install -D -m 644 -t "$(datadir)/skills/fz-hunt" tools/skills/fz-hunt/SKILL.md
	for file in $(ADAPTERS:tools/%=%); do install -D -m 644 tools/$$file "$(datadir)/$$file" || exit; done
	chmod 755 "$(datadir)/pytest-fz/pytest-fz" "$(datadir)/vitest-fz/harness.js"
	install -m 644 tools/completion/_fz "$(zshdir)"
	for name in $(COMMANDS); do ln -sf ../../fz/fz.bash "$(bashdir)/$$name" || exit; done
	for page in $(notdir $(PAGES)); do \
		install -D -m 644 man/$$page "$(mandir)/man$${page##*.}/$$page" || exit; done

uninstall:
	for name in $(notdir $(PROGRAMS) $(STEP) $(SCRIPTS)); do rm -f "$(bindir)/$$name"; done
	for page in $(notdir $(PAGES)); do rm -f "$(mandir)/man$${page##*.}/$$page"; done
	for name in $(COMMANDS); do rm -f "$(bashdir)/$$name"; done
	rm -rf "$(datadir)" "$(zshdir)/_fz"

dist:
	git archive --prefix=fz-$(VERSION)/ -o fz-$(VERSION).tar.gz HEAD

clean:
	rm -rf $(BUILD) $(PROGRAMS) $(STEP)

.PHONY: all units fuzzers ready test test-live fuzz demo demo-local bench bench-crashes lint \
	install uninstall dist clean
.DELETE_ON_ERROR:
