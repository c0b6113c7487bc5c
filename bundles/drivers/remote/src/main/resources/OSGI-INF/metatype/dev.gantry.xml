<?xml version="1.0" encoding="UTF-8"?>
<metatype:MetaData xmlns:metatype="http://www.osgi.org/xmlns/metatype/v1.4.0" xmlns:gantry="urn:gantry:metatype:1">
  <OCD id="dev.gantry" name="Gantry" gantry:counts="when the driver next starts">
    <AD id="gantry.remote" type="Boolean" required="false" gantry:default="on beside 'gantry serve'"
        description="Whether this process joins its MPI job to use the serving ranks' devices."/>
    <AD id="gantry.remote.timeout" type="Integer" min="1" max="2147483647" required="false" default="60"
        description="Seconds after which a rank that has not started, or does not answer, is lost."/>
    <AD id="gantry.mpi.library" type="String" required="false" gantry:default="the one of mpiexec's family"
        description="The MPI library for remote devices."/>
  </OCD>
</metatype:MetaData>
