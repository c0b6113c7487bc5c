<?xml version="1.0" encoding="UTF-8"?>
<metatype:MetaData xmlns:metatype="http://www.osgi.org/xmlns/metatype/v1.4.0" xmlns:gantry="urn:gantry:metatype:1">
  <OCD id="dev.gantry" name="Gantry" gantry:counts="at once">
    <AD id="gantry.check" type="Boolean" required="false" gantry:default="off"
        description="Runs the mapping checker."/>
  </OCD>
</metatype:MetaData>
