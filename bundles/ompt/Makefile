include ../../.config/c.mk

$(eval $(call bundle_helper,ompt,ompt))
