<?xml version="1.0" encoding="UTF-8"?>
<metatype:MetaData xmlns:metatype="http://www.osgi.org/xmlns/metatype/v1.4.0" xmlns:gantry="urn:gantry:metatype:1">
  <OCD id="dev.gantry" name="Gantry" gantry:counts="when a tool's bundle next starts">
    <AD id="omp.tool" type="String" required="false" default="enabled"
        description="With the value disabled, the C tools that bundles carry are not loaded."/>
  </OCD>
</metatype:MetaData>
