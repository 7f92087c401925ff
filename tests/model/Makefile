# Links the model with Wine's own objects, into OUT. ci/lib/model.sh runs this.

include wine.mk
.DEFAULT_GOAL := model
.DELETE_ON_ERROR:

MAJOR := $(firstword $(subst ., ,$(lastword $(file <$(SOURCE)/VERSION))))
WINDOWS_GCC := x86_64-w64-mingw32-gcc-win32
WINDOWS_LIBRARIES := -static -lntdll -luuid
OURS := -std=gnu17 -O2 -g -Wall -Wextra -I$(CURDIR) -DWINE_MAJOR=$(MAJOR)

objects = $(patsubst %.c,$(OUT)/$1/%.o,$(wildcard $2))
SERVER := $(call objects,server,server/*.c rules/*.c)
NTDLL := $(call objects,ntdll,ntdll/*.c rules/descriptor.c)
DLL := $(call objects,dll,dll/*.c rules/descriptor.c)
TOOL := $(call objects,dll,tool/*.c)
OPENING := $(call objects,dll,opening/*.c)
FACTS := $(call objects,dll,judges/*.c)

flags_server := $(OURS) $(SERVER_FLAGS)
# With the usual model of thread-local storage, GCC spoils registers that Windows' convention keeps.
flags_ntdll := $(OURS) $(NTDLL_FLAGS) -fvisibility=hidden -ftls-model=initial-exec
flags_dll := $(OURS) -fno-strict-aliasing -DUNICODE -D_WIN32_WINNT=0x0A00

# A warning is kept beside the object, where ci/lint finds it.
define compile
$(OUT)/$1/%.o: %.c Makefile $(SOURCE)/VERSION
	mkdir -p $$(@D)
	$2 $(flags_$1) -MMD -MP -c $$< -o $$@ 2>$$@.warnings || { cat $$@.warnings >&2; false; }

$(OUT)/$1/%.tidy: $(OUT)/$1/%.o ../../.clang-tidy .clang-tidy
	! grep . $$<.warnings
	clang-tidy-19 --quiet $$*.c -- $3 $(flags_$1) -w
	touch $$@
endef
$(eval $(call compile,server,gcc))
$(eval $(call compile,ntdll,gcc))
$(eval $(call compile,dll,$(WINDOWS_GCC),--target=x86_64-w64-mingw32))
OBJECTS := $(SERVER) $(NTDLL) $(DLL) $(TOOL) $(OPENING) $(FACTS)
-include $(OBJECTS:.o=.d)

wrapped = $$(nm --defined-only $1 | sed -n 's/.* T __wrap_/-Wl,--wrap=/p')

# A running machine has the old file mounted, so a new one takes its name and never its place.
$(OUT)/wineserver64: $(SERVER) $(WINE_SERVER)
	gcc -o $@.new $^ $(call wrapped,$(SERVER)) -lm
	mv $@.new $@

$(OUT)/ntdll.so: $(NTDLL) $(WINE_NTDLL)
	gcc -o $@.new $^ $(call wrapped,$(NTDLL)) -shared -Wl,-Bsymbolic,-z,defs,-soname,ntdll.so -lm
	mv $@.new $@

$(OUT)/enforcing.dll: $(DLL)
	$(WINDOWS_GCC) -o $@ $^ -shared -s $(WINDOWS_LIBRARIES)

$(OUT)/enforcing_open.dll: $(OPENING)
	$(WINDOWS_GCC) -o $@ $^ -shared -s -nostdlib -Wl,--entry=0 $(LIBRARIES)/kernelbase.dll

# Wine 8 lacks this DLL, which every program that is written in Rust needs.
$(OUT)/bcryptprimitives.dll: ../peers/bcryptprimitives.c
	$(WINDOWS_GCC) -o $@ $< -shared -O2 -s -lbcrypt

$(OUT)/machine.exe: $(TOOL) $(DLL)
	$(WINDOWS_GCC) -o $@ $^ -municode -s $(WINDOWS_LIBRARIES)

$(OUT)/libraries/.made: forward_exports.py $(OUT)/enforcing.dll $(OUT)/enforcing_open.dll
	rm -rf $(@D)
	mkdir $(@D)
	python3 $< $(LIBRARIES) $(@D) $(filter %.dll,$^)
	touch $@

$(OUT)/judges/facts.exe: $(FACTS)
	mkdir -p $(@D)
	$(WINDOWS_GCC) -o $@ $^ -s -lcrypt32 -lfwpuclnt -lnetapi32 -lws2_32

$(OUT)/judges/rules.so: $(wildcard rules/access.* rules/descriptor.*)
	mkdir -p $(@D)
	gcc $(OURS) -shared -fPIC -o $@ $(filter %.c,$^)

# Wine's own tests. They need nothing from wtypes.h, which only Wine's whole build makes. A part
# of Wine 10's needs a split token, which neither machine has.
$(OUT)/judges/security.exe: $(SOURCE)/dlls/advapi32/tests/security.c
	mkdir -p $(@D)
	touch $(@D)/wtypes.h
	sed 's|/\* Test the linked token. \*/|return;|' $< >$(@D)/security.c
	$(WINDOWS_GCC) -w -s -o $@ $(@D)/security.c -DSTANDALONE -D__WINESRC__ -D_UCRT -D__WINE_PE_BUILD \
	    -I$(@D) -I$(SOURCE)/include -I$(SOURCE)/include/msvcrt -lole32 -lucrt \
	    $(LIBRARIES)/advapi32.dll $(LIBRARIES)/ntdll.dll

model: $(addprefix $(OUT)/,wineserver64 ntdll.so machine.exe bcryptprimitives.dll libraries/.made)
judges: $(addprefix $(OUT)/judges/,facts.exe rules.so security.exe)
tidy: $(patsubst %.o,%.tidy,$(filter-out %dll/rules/descriptor.o,$(OBJECTS)))
.PHONY: model judges tidy
