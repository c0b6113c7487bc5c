# The library that the program's process loads, and the worker, in which kernels run.
include ../../../.config/c.mk

package := $(out)/classes/dev/gantry/tool/check
objects_in = $(patsubst src/main/c/%.c,$(obj)/%.o,$(wildcard src/main/c/*.c src/main/c/$1/*.c))
$(eval $(call start,$(wildcard src/main/c/*.c src/main/c/*/*.c)))

products: $(package)/libgantry-check.so $(package)/gantry-check-worker

$(package)/libgantry-check.so: $(call objects_in,host)
	mkdir -p $(@D) && $(CC) $(host_code) $(filter-out -shared-libasan,$(library)) $^ -o $@

$(package)/gantry-check-worker: $(call objects_in,worker)
	mkdir -p $(@D) && $(CC) $(host_code) -pie -rdynamic $^ -o $@

$(obj)/%.o: src/main/c/%.c
	$(compile) $(host_code) -Isrc/main/c -I$(root)/launcher/device/src/check
