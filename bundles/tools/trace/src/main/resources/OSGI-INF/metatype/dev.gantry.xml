<?xml version="1.0" encoding="UTF-8"?>
<metatype:MetaData xmlns:metatype="http://www.osgi.org/xmlns/metatype/v1.4.0" xmlns:gantry="urn:gantry:metatype:1">
  <OCD id="dev.gantry" name="Gantry" gantry:counts="at once">
    <AD id="libomptarget.profile" type="String" gantry:kind="file" required="false"
        description="Writes a timeline to this file."/>
  </OCD>
</metatype:MetaData>
