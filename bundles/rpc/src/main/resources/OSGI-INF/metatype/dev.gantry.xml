<?xml version="1.0" encoding="UTF-8"?>
<metatype:MetaData xmlns:metatype="http://www.osgi.org/xmlns/metatype/v1.4.0" xmlns:gantry="urn:gantry:metatype:1">
  <OCD id="dev.gantry" name="Gantry" gantry:counts="for the next image">
    <AD id="gantry.rpc.max.bytes" type="String" gantry:kind="size" required="false" default="1G"
        description="The most memory that one call from a kernel may take on the host."/>
  </OCD>
</metatype:MetaData>
