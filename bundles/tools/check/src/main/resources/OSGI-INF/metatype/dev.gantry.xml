<?xml version="1.0" encoding="UTF-8"?>
<metatype:MetaData xmlns:metatype="http://www.osgi.org/xmlns/metatype/v1.4.0" xmlns:gantry="urn:gantry:metatype:1">
  <OCD id="dev.gantry" name="Gantry" gantry:counts="at once">
    <AD id="gantry.check" type="Boolean" required="false" gantry:default="off"
        description="Runs the mapping checker."/>
    <AD id="gantry.check.waste" type="Boolean" required="false" gantry:default="on" gantry:counts="when the checker next starts"
        description="Has the checker report wasted transfers too."/>
    <AD id="gantry.check.suppressions" type="String" gantry:kind="file" required="false" gantry:counts="when the checker next starts"
        description="A file of the findings that the checker leaves out."/>
    <AD id="gantry.check.sarif" type="String" gantry:kind="file" required="false" gantry:counts="when the checker next starts"
        description="Writes the checker's findings to this file as SARIF."/>
    <AD id="gantry.host.devices" type="Integer" min="0" max="64" required="false" default="4" gantry:counts="when the driver next starts"
        description="The number of host devices."/>
  </OCD>
</metatype:MetaData>
