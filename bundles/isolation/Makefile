include ../../.config/c.mk

$(eval $(call bundle_helper,worker,isolation))
