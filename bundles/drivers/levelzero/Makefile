include ../../../.config/c.mk

$(eval $(call driver_helper,levelzero))
