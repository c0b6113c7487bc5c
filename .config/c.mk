# What the Makefiles of all Gantry's C have in common. Maven runs them, each in its module's folder.
root := $(dir $(lastword $(MAKEFILE_LIST)))..
MAKEFLAGS += --no-builtin-rules --silent -j$(shell nproc)
.DELETE_ON_ERROR:
.SECONDARY:

out ?= target
obj := $(out)/obj

CC := clang-22
any_code := -std=gnu17 -O2 -Wall -Wextra -Werror -fvisibility=hidden
host_code := $(any_code) -D_GNU_SOURCE -fPIC -fno-plt
library_code := $(host_code)
library := -shared -Wl,-z,defs,-z,now,-z,nodelete,-z,noexecstack,-Bsymbolic-functions

# For itests/bin/sanitize. Device objects are linked by users' compilers, which add no runtime for ASan.
# Kernels, vendors' functions and exit handlers are called by their ABI, not by their C types.
ifeq ($(C_SANITIZER),undefined)
  host_code += -g -fsanitize=undefined -fno-sanitize=function -fsanitize-trap=undefined
  library_code := $(host_code)
else ifeq ($(C_SANITIZER),address)
  library_code += -g -fsanitize=address
  library += -shared-libasan
endif

# A recipe: $(compile) FLAGS. Beside the object go the headers that it used and its command.
compile = mkdir -p $(@D) && $(CC) -MMD -MP -MJ $@.json -c $< -o $@

# $(call start,INPUTS): begins afresh if these, or the rules, are not those of the last build.
# So a source that has been removed leaves nothing behind.
define start
  inputs := $(shell (cat Makefile $(root)/.config/c.mk; echo "$(C_SANITIZER) $1") | cksum)
  $$(shell grep -qsx "$$(inputs)" $(obj)/inputs || { rm -rf $(obj) $(out)/stage; mkdir -p $(obj); echo "$$(inputs)" >$(obj)/inputs; })
  -include $$(shell find $(obj) -name '*.d')
endef

# $(call bundle_helper,NAME,FOLDER): a bundle's C becomes one library, in its folder $(package).
define bundle_helper
  package := $(out)/classes/dev/gantry/$2
  $(call start,$(wildcard src/main/c/*.c))
  products: $$(package)/libgantry-$1.so
  $$(package)/libgantry-$1.so: $(patsubst src/main/c/%.c,$(obj)/%.o,$(wildcard src/main/c/*.c))
	mkdir -p $$(@D) && $(CC) $(library_code) $(library) $$^ -o $$@
  $(obj)/%.o: src/main/c/%.c
	$$(compile) $(library_code)
endef

driver_helper = $(call bundle_helper,$1,driver/$1)

# One compile database for all modules, where .clangd points.
all: products
	mkdir -p $(root)/target && cd $(root) && \
	  { echo '['; find bundles launcher -path '*/target/obj/*.json' -exec cat {} + | sed '$$s/,$$//'; echo ']'; } >target/commands.$$$$ && \
	  mv target/commands.$$$$ target/compile_commands.json

# For C that is built elsewhere, such as the doubles.
object-flags: ; echo $(host_code)
library-flags: ; echo $(library_code) $(library)

.PHONY: all products object-flags library-flags
