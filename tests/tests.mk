# The tests, linters and benchmarks. Everything that the tests run is built with ASan and UBSan.

CLANG_FORMAT ?= clang-format
CLANG_TIDY ?= clang-tidy
AARCH64_CC ?= aarch64-linux-gnu-gcc

SAN_OBJECTS := $(SOURCES:%.c=build/san/%.o)
AARCH64_OBJECTS := $(SOURCES:%.c=build/aarch64/%.o)
UNIT_TESTS := $(patsubst %.c,build/san/%,$(wildcard tests/unit/test_*.c))
SHOWCASE := build/san/tests/report/showcase
WATCHED_PROGRAM := build/san/tests/system/watched_program
SAN_INJECTED_OBJECTS := $(INJECTED_OBJECTS:build/%=build/san/%)
PYTHON_TESTS := $(wildcard tests/test_*.py tests/*/test_*.py)
FAKE_SOURCES := $(wildcard tests/fake/*.c) common/arena.c common/error.c common/text.c \
	$(patsubst %,common/sass/%.c,control cubin decode elf flow opcodes span)
FAKE_OBJECTS := $(FAKE_SOURCES:%.c=build/fake/%.o)
ALL_C := $(SOURCES) $(wildcard $(foreach part,tests bench packaging,$(part)/*.c $(part)/*/*.c $(part)/*/*/*.c))
ALL_HEADERS := $(wildcard $(addsuffix *.h,$(sort $(dir $(ALL_C)))))

.PHONY: test test-programs test-tools lint lint-python lint-format bench reports toolkits

test-programs: all build/san/smprobe build/san/libsmprobe-profile.so build/fake/libcuda.so.1 \
	$(UNIT_TESTS) $(SHOWCASE) $(WATCHED_PROGRAM)

# The tests call the CUDA programs by name. Their bytecode, and the generator's, is kept under build/.
TEST_PYTHON = PATH="$$PATH:$${CUDA_HOME:-/usr/local/cuda}/bin" PYTHONDONTWRITEBYTECODE= \
	PYTHONPYCACHEPREFIX="$$PWD/build/test-cache/bytecode" $(PYTHON) -S
PICKED_TESTS = $(foreach file,$(PYTHON_TESTS) $(UNIT_TESTS),$(if $(findstring $(or $(ONLY),/),$(file)),$(file)))

test-tools:
	@$(TEST_PYTHON) -m tests.prepare

test: $(if $(filter tests/gen/% tests/system/%,$(PICKED_TESTS)),test-tools)
test: test-programs ## run the tests, with no GPU (ONLY=word picks files by name)
	@$(TEST_PYTHON) tests/run.py $(PICKED_TESTS)

reports: build/smprobe ## derive reports/ and the manual's tables of figures again
	@$(PYTHON) -B -m tests.report.recorded

export TOOLKIT PART
toolkits: build/smprobe ## build every probe with the oldest and newest CUDA (TOOLKIT, ARCH, PART=fragile)
	@$(PYTHON) -B -m tests.toolkits

export ONLY RUN RELEASE_TREE
bench: all ## print each figure beside its target (ONLY=topic, RUN=folder, RELEASE_TREE)
	@$(PYTHON) -B -m bench

lint: lint-python lint-format build/aarch64/smprobe $(ALL_C:%.c=build/lint/%.ok) ## run the linters
	@echo "lint: clean"

lint-python:
	@ruff check --quiet .
	@ruff format --quiet --diff .
	@mypy --strict --no-error-summary --cache-dir build/lint/mypy gen

lint-format:
	@$(CLANG_FORMAT) --dry-run --Werror $(ALL_C) $(ALL_HEADERS) $(wildcard tests/interfaces/*pp)

# The hosts of GH200 and GB200 are Arm, where a char has no sign.
build/aarch64/%.o: %.c
	@mkdir -p $(@D)
	@$(AARCH64_CC) $(BASE_FLAGS) -Werror -MMD -MP -c -o $@ $<

build/aarch64/smprobe: $(AARCH64_OBJECTS)
	@$(AARCH64_CC) -o $@ $^ $(LDLIBS)

build/lint/%.ok: %.c .clang-tidy
	@mkdir -p $(@D)
	@$(CC) $(BASE_FLAGS) -Werror -O2 -MMD -MP -MT $@ -MF $(@:.ok=.d) -S -o /dev/null $<
	@$(CLANG_TIDY) --quiet $< -- $(BASE_FLAGS) >$@.log 2>&1 || { cat $@.log; exit 1; }
	@mv $@.log $@

build/san/%.o: %.c
	@mkdir -p $(@D)
	@$(CC) $(BASE_FLAGS) $(SANITIZE) -MMD -MP -c -o $@ $<

build/san/libsmprobe.a: $(filter-out build/san/cli/main.o,$(SAN_OBJECTS))
	@rm -f $@
	@$(AR) qcs $@ $^

build/san/smprobe: $(SAN_OBJECTS)
	@$(CC) $(SANITIZE) -o $@ $^ $(LDLIBS)

build/san/pic/%.o: %.c
	@mkdir -p $(@D)
	@$(CC) $(BASE_FLAGS) $(SANITIZE) -fPIC -fvisibility=hidden -MMD -MP -c -o $@ $<

build/san/libsmprobe-profile.so: $(SAN_INJECTED_OBJECTS)
	@$(CC) $(SANITIZE) -shared -Wl,-z,nodelete -o $@ $^ $(LDLIBS)

$(UNIT_TESTS) $(SHOWCASE) $(WATCHED_PROGRAM): %: %.o build/san/libsmprobe.a
	@$(CC) $(SANITIZE) -o $@ $^ $(LDLIBS)

build/san/tests/unit/test_planted_levels: $(addprefix build/fake/tests/fake/,fetch.o card.o plant.o)

# The fake driver has no sanitizers, so that both builds of the program can load it.
build/fake/%.o: %.c
	@mkdir -p $(@D)
	@$(CC) $(BASE_FLAGS) -O2 -g -fPIC -MMD -MP -c -o $@ $<

build/fake/libcuda.so.1: $(FAKE_OBJECTS)
	@$(CC) -shared -Wl,-Bsymbolic,-z,defs,-z,nodelete -o $@ $^ -lm
	@for name in cublas cupti; do ln -sf $(@F) $(@D)/lib$$name.so.13; done
	@ln -sf $(@F) $(@D)/libnvidia-ml.so.1

-include $(AARCH64_OBJECTS:.o=.d) $(SAN_INJECTED_OBJECTS:.o=.d) $(WATCHED_PROGRAM).d
-include $(SAN_OBJECTS:.o=.d) $(FAKE_OBJECTS:.o=.d) $(UNIT_TESTS:=.d) $(SHOWCASE).d $(ALL_C:%.c=build/lint/%.d)
