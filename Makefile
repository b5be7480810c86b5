# `make help` lists the targets.

# -O2 takes half as long again to compile, so it is kept for the code that large inputs, or a
# profiled program, wait for.
CFLAGS ?= $(LEVEL)
LEVEL := -O1
BUSY := common $(addprefix analysis/,check curve listing predict table)
build/pic/%.o $(foreach folder,$(BUSY),build/obj/$(folder)/%.o): LEVEL := -O2

PYTHON ?= python3
BASE_FLAGS := -std=c11 -D_GNU_SOURCE -I. -Wall -Wextra -Wshadow -Wstrict-prototypes $(WERROR)
SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
LDLIBS := -lm -ldl -pthread

MAKEFLAGS += --no-print-directory
ifeq ($(filter -j%,$(MAKEFLAGS))$(filter clean,$(MAKECMDGOALS)),)
MAKEFLAGS += -j$(shell nproc 2>/dev/null || echo 1)
endif

SOURCES := $(wildcard $(foreach part,common host analysis cli,$(part)/*.c $(part)/*/*.c $(part)/*/*/*.c))
INJECTED := $(wildcard host/profile/injected/*.c)
OBJECTS := $(patsubst %.c,build/obj/%.o,$(filter-out $(INJECTED),$(SOURCES)))

.PHONY: all probe-all install uninstall dist docs clean help
.DELETE_ON_ERROR:

all: build/smprobe build/libsmprobe-profile.so build/installer ## build the program

build/smprobe: $(OBJECTS)
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)
	@echo "built $@" >&2

build/obj/%.o: %.c
	@mkdir -p $(@D)
	@$(CC) $(BASE_FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

# What `smprobe profile` injects into a program. It shows that program one symbol.
INJECTED_OBJECTS := $(patsubst %,build/pic/%.o,$(INJECTED:.c=) host/record/describe host/record/privacy \
	$(addprefix host/device/,driver gpu toolkit_library) \
	$(addprefix common/,arena csv error file json key_index process profile/totals text toolkit))

build/libsmprobe-profile.so: $(INJECTED_OBJECTS)
	@$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-z,defs,-z,nodelete -o $@ $^ $(LDLIBS)

build/pic/%.o: %.c
	@mkdir -p $(@D)
	@$(CC) $(BASE_FLAGS) $(CPPFLAGS) $(CFLAGS) -fPIC -fvisibility=hidden -MMD -MP -c -o $@ $<

# The compiler does not list the files that assets.c embeds.
$(addsuffix /analysis/render/assets.o,build/obj build/san): $(wildcard analysis/render/*.css analysis/render/*.js analysis/render/*.tex)

# The generator's verdicts rest on the decoder, so its cache of kernels is keyed by these sources.
DECODER := $(sort $(wildcard common/sass/*.[ch] common/sass/write/*.[ch] analysis/listing/*.[ch]))
KEYED := $(addsuffix /cli/builder.o,build/obj build/san build/aarch64) build/lint/cli/builder.ok
$(KEYED): $(DECODER)
$(KEYED): BASE_FLAGS += -DDECODER_SUM=\"$(firstword $(shell cat $(DECODER) | cksum))\"

# Values reach the program through the environment, so that the shell never reads them as code.
# Many shells have an ARCH of their own, such as x86_64.
ifeq ($(origin ARCH),environment)
ARCH := $(filter sm_%,$(ARCH))
endif
export ARCH DEVICE OUT
is_on = $(filter-out 0 no,$(1))

probe-all: build/smprobe build/libsmprobe-profile.so ## build, verify, measure, analyse (ARCH, DEVICE, OUT, QUICK=1, RESUME=1, REQUIRE_GPU=1)
	@build/smprobe run $(if $(ARCH),--arch "$$ARCH") $(if $(DEVICE),--device "$$DEVICE") \
		$(if $(OUT),--out "$$OUT") $(if $(call is_on,$(QUICK)),--quick) \
		$(if $(call is_on,$(RESUME)),--resume) \
		$(if $(call is_on,$(REQUIRE_GPU)),,--or-recorded)

# The program finds share/smprobe from its own place, so an installation can be moved.
PREFIX ?= /usr/local
override PREFIX := $(if $(filter ~ ~/%,$(firstword $(PREFIX))),$(HOME)$(PREFIX:~%=%),$(PREFIX))
export TARGET := $(DESTDIR)$(PREFIX)
DATA := gen probes templates examples reports
INSTALLER_OBJECTS := $(patsubst %,build/obj/%.o,packaging/installer cli/saving \
	$(addprefix common/,output manifest file text arena error))

build/installer: $(INSTALLER_OBJECTS)
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)

# $(call stage_files,FILES OR FOLDERS,FOLDER UNDER THE PREFIX)
stage_files = mkdir -p "$$stage/$(2)" && find $(wildcard $(1)) -type f ! -name '*.pyc' \
	-exec cp --parents --no-preserve=mode -t "$$stage/$(2)" {} +
# $(call stage_manual,FORMAT,FILE UNDER THE PREFIX)
stage_manual = mkdir -p "$$stage/$(dir $(2))" && build/smprobe manual $(1) >"$$stage/$(2)"

# The files are gathered in a temporary folder. The installer alone writes under the prefix.
install: all ## install under PREFIX (default: /usr/local; DESTDIR)
	@stage=$$(mktemp -d) && trap 'rm -rf "$$stage"' EXIT && \
	install -D -m 755 build/smprobe "$$stage/bin/smprobe" && \
	install -D -m 644 build/libsmprobe-profile.so "$$stage/lib/smprobe/libsmprobe-profile.so" && \
	$(call stage_files,$(DATA),share/smprobe) && \
	$(call stage_files,README.md CHANGELOG.md LICENSE CITATION.cff docs,share/doc/smprobe) && \
	ln -s $(addprefix ../../smprobe/,examples reports templates) "$$stage/share/doc/smprobe" && \
	$(call stage_manual,man,share/man/man1/smprobe.1) && \
	$(call stage_manual,bash,share/bash-completion/completions/smprobe) && \
	build/installer "$${TARGET:-/}" "$$stage"
	@echo "installed $$TARGET/bin/smprobe" >&2

uninstall: build/installer ## remove what install put under PREFIX
	@build/installer "$${TARGET:-/}"

RELEASE := smprobe-$(shell sed -n 's/.*SMPROBE_VERSION "\(.*\)"/\1/p' common/version.h)
# With no git to ask, the project's own folders are packed, and not what a user keeps beside them.
PROJECT := Makefile README.md CHANGELOG.md LICENSE CITATION.cff .ci .clang-format .clang-tidy .gitignore pyproject.toml \
	analysis bench cli common docs host packaging tests $(DATA)
list_sources = $(if $(wildcard .git),git ls-files -z,find $(wildcard $(PROJECT)) -type f \
	! -name '*.pyc' -print0 | sort -z)

dist: ## pack the sources as build/smprobe-VERSION.tar.gz
	@mkdir -p build
	@$(list_sources) >build/dist-files
	@tar -czf build/$(RELEASE).tar.gz --owner=0 --group=0 --numeric-owner \
		--transform 's,^,$(RELEASE)/,S' --null -T build/dist-files
	@echo build/$(RELEASE).tar.gz

docs: build/smprobe ## write docs/commands.md and docs/keys.md from the code's tables
	@$(PYTHON) -B -m tests.report.manual

# What make and smprobe put in build/. A folder of kernels is known by its toolchain.json.
BUILT = $(addprefix build/,smprobe libsmprobe-profile.so installer obj pic san fake aarch64 lint ci tools toolkits test-cache \
	dist-files $(RELEASE).tar.gz plan.?????? time.??????) $(dir $(wildcard build/sm_*/toolchain.json))

clean: ## delete what was built; results, and your own files in build/, stay
	@rm -rf $(BUILT)
	@[ ! -d build ] || rmdir build 2>/dev/null || echo "build/ keeps your files:" $$(ls -A build) >&2

help: ## list the targets
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' $(filter-out %.d,$(MAKEFILE_LIST)) | expand -t 12

include tests/tests.mk
-include $(OBJECTS:.o=.d) $(INJECTED_OBJECTS:.o=.d) build/obj/packaging/installer.d
