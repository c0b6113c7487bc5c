# The driver's helper library, which goes into its bundle.
include ../../../.config/c.mk

sources := $(wildcard src/main/c/*.c)
helper := $(out)/classes/dev/gantry/driver/amdgpu/libgantry-amdgpu.so
$(eval $(call start,$(sources)))

products: $(helper)

$(helper): $(sources:src/main/c/%.c=$(obj)/%.o)
	mkdir -p $(@D) && $(CC) $(library_code) $(library) $^ -o $@

$(obj)/%.o: src/main/c/%.c
	$(compile) $(library_code)
