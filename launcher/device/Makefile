# What device code links against, for the host device and as bitcode for any chip of each vendor.
# The linker in ../dist/toolchain decides which of these files an image gets.
include ../../.config/c.mk

src ?= src
lib := $(out)/stage/lib
llvm := $(dir $(shell $(CC) -print-prog-name=llvm-link))
nvidia := nvptx64-nvidia-cuda
amd := amdgcn-amd-amdhsa

sources_in = $(wildcard $(1:%=$(src)/%/*.c))
$(eval $(call start,$(call sources_in,* rpc/gpu)))

products: $(lib)/host/environment.o $(lib)/host/host_fortran.o $(lib)/host/fortran.options $(lib)/libgantry-rpc.a \
  $(lib)/host/check-host.bc $(lib)/host/check-device.bc \
  $(foreach triple,$(nvidia) $(amd),$(lib)/$(triple)/libompdevice.a $(lib)/$(triple)/math.symbols) \
  $(lib)/$(nvidia)/heap_malloc.o $(lib)/$(nvidia)/libomptarget-nvptx.bc

archive = mkdir -p $(@D) && rm -f $@ && $(llvm)llvm-ar rcsD $@ $^

# The host device

$(obj)/host/%.o: $(src)/%.c
	$(compile) $(host_code)

# Objects, not an archive: the linker sees libomp first, and some of these replace its functions.
$(lib)/host/%.o: $(obj)/host/%.o
	install -D -m 644 $< $@

$(lib)/libgantry-rpc.a: $(patsubst $(src)/%.c,$(obj)/host/%.o,$(call sources_in,rpc))
	$(archive)

# The linker is told to send flang's calls to the functions that stand in for them.
$(lib)/host/fortran.options: $(obj)/host/rpc/fortran.o
	mkdir -p $(@D) && $(llvm)llvm-nm --defined-only -j $< | sed -n 's/^__wrap_/--wrap=/p' >$@

# With no processor of their own, they can be inlined into code for any.
$(obj)/check-%.ll: $(src)/check/hooks.c
	$(compile) $(any_code) -fvisibility=default -fPIC -fexceptions -S -emit-llvm -Xclang -disable-llvm-passes \
	  -Wno-unused-command-line-argument $(if $(filter device,$*),-DON_DEVICE)

$(lib)/host/check-%.bc: $(obj)/check-%.ll
	mkdir -p $(@D) && sed -E 's/ "(target-cpu|target-features|tune-cpu)"="[^"]*"//g; /^!llvm.module.flags/d' $< | $(llvm)llvm-as -o $@

# GPUs

# ../dist/toolchain/clang-gpu.cfg says why the one optimisation is off.
gpu_code := $(any_code) -nostdlibinc -nogpulib -emit-llvm -mllvm -opt-disable=function-attrs
flags_$(nvidia) := $(gpu_code) --target=$(nvidia) -march= --cuda-feature=+ptx63
# With no version of its own, it links into code objects of any.
flags_$(amd) := $(gpu_code) --target=$(amd) -Xclang -mcode-object-version=none

# With CUDA's own malloc there, NVIDIA's is a file that the linker adds only when it is wanted.
apart_$(nvidia) := %/heap_malloc.bc

bitcode_of = $(patsubst $(src)/%.c,$(obj)/$1/%.bc,$2)

define gpu_rules
$(obj)/$1/%.bc: $(src)/%.c
	$$(compile) $(flags_$1) $$(extra)

$(call bitcode_of,$1,$(call sources_in,rpc rpc/gpu libc math)): extra := -fno-builtin

# Unrolled, these make a link several times as long.
$(call bitcode_of,$1,$(call sources_in,fortran)): extra := -fno-builtin -Os

# One member, so that all of it is there when the optimiser adds calls of its own. The names by which
# its files know each other must not collide with a program's.
$(obj)/$1/runtime.o: $(call bitcode_of,$1,$(src)/environment.c $(call sources_in,gpu))
	$(llvm)llvm-link $$^ -o $$@.whole
	$(llvm)opt -passes=internalize '-internalize-public-api-list=__*,omp*,llvm_omp_*' $$@.whole -o $$@

$(lib)/$1/libompdevice.a: $(obj)/$1/runtime.o \
  $(filter-out $(apart_$1),$(call bitcode_of,$1,$(call sources_in,rpc rpc/gpu libc fortran)))
	$$(archive)

$(obj)/$1/math/flang_calls.bc: $(src)/math/flang_calls.ll.in
	mkdir -p $$(@D) && $(CC) --target=$1 -nogpulib -E -P -x c $$< -o $$@.ll
	$(llvm)opt -mtriple=$1 $$@.ll -o $$@

$(lib)/$1/math.o: $(call bitcode_of,$1,$(call sources_in,math)) $(obj)/$1/math/flang_calls.bc
	mkdir -p $$(@D) && $(llvm)llvm-link $$^ -o $$@

$(lib)/$1/math.symbols: $(lib)/$1/math.o
	$(llvm)llvm-nm --defined-only --extern-only -j $$< >$$@
endef
$(foreach triple,$(nvidia) $(amd),$(eval $(call gpu_rules,$(triple))))

$(lib)/$(nvidia)/heap_malloc.o: $(obj)/$(nvidia)/libc/heap_malloc.bc
	install -D -m 644 $< $@

# Without link-time optimisation clang insists on this file, and links it into every source.
$(lib)/$(nvidia)/libomptarget-nvptx.bc:
	mkdir -p $(@D) && $(CC) $(flags_$(nvidia)) -c -x c /dev/null -o $@
