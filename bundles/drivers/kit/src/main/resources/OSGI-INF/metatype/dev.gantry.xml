<?xml version="1.0" encoding="UTF-8"?>
<metatype:MetaData xmlns:metatype="http://www.osgi.org/xmlns/metatype/v1.4.0" xmlns:gantry="urn:gantry:metatype:1">
  <OCD id="dev.gantry" name="Gantry" gantry:counts="when the driver next starts">
    <AD id="gantry.jit.compiler" type="String" required="false" default="clang-22"
        description="The compiler for images that are bitcode."/>
    <AD id="libomptarget.jit.opt.level" type="Integer" min="0" max="3" required="false" default="3"
        description="That compiler's level of optimisation."/>
  </OCD>
</metatype:MetaData>
