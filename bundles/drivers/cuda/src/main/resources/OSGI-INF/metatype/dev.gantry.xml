<?xml version="1.0" encoding="UTF-8"?>
<metatype:MetaData xmlns:metatype="http://www.osgi.org/xmlns/metatype/v1.4.0" xmlns:gantry="urn:gantry:metatype:1">
  <OCD id="dev.gantry" name="Gantry" gantry:counts="for the next image">
    <AD id="libomptarget.heap.size" type="String" gantry:kind="size" required="false" gantry:default="1/64 of the memory, up to 256M"
        description="The device runtime's heap."/>
    <AD id="libomptarget.stack.size" type="String" gantry:kind="size" required="false" gantry:default="the driver's choice" gantry:counts="when the driver next starts"
        description="Each GPU thread's stack."/>
  </OCD>
</metatype:MetaData>
