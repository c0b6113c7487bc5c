<?xml version="1.0" encoding="UTF-8"?>
<metatype:MetaData xmlns:metatype="http://www.osgi.org/xmlns/metatype/v1.4.0" xmlns:gantry="urn:gantry:metatype:1">
  <OCD id="dev.gantry" name="Gantry" gantry:counts="when the driver next starts">
    <AD id="gantry.host.devices" type="Integer" min="0" max="64" required="false" default="4"
        description="The number of host devices."/>
  </OCD>
</metatype:MetaData>
