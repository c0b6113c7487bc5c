# What goes into the driver's bundle: its helper library, and its own kernels for each kind of chip.
include ../../../.config/c.mk

$(eval $(call driver_helper,amdgpu))

kernels := src/main/kernels/moves.c

# ROCr knows the generic ones from 6.4 on, and they cover the later chips of their families.
chips := gfx906 gfx908 gfx90a gfx942 gfx950 gfx1030 gfx1100 gfx1101 gfx1102 gfx1200 gfx1201 \
  gfx9-generic gfx10-3-generic gfx11-generic gfx12-generic

products: $(chips:%=$(package)/moves-%.co)

kernel_code = $(any_code) --target=amdgcn-amd-amdhsa -nogpulib -nostdlib -ffreestanding -fvisibility=protected

$(package)/moves-%.co: $(kernels) Makefile
	mkdir -p $(@D) && $(CC) $(kernel_code) -mcpu=$* -mcode-object-version=$(if $(findstring generic,$*),6,5) $< -o $@

# For the double, which runs the same code on a processor.
kernel-ir: ; $(CC) $(kernel_code) -mcpu=gfx942 -S -emit-llvm $(kernels) -o -

.PHONY: kernel-ir
