<?xml version="1.0" encoding="UTF-8"?>
<metatype:MetaData xmlns:metatype="http://www.osgi.org/xmlns/metatype/v1.4.0" xmlns:gantry="urn:gantry:metatype:1">
  <OCD id="dev.gantry" name="Gantry" gantry:counts="until OpenMP's first use">
    <AD id="libomptarget.treat.attach.auto.as.always" type="Boolean" required="false" gantry:default="off"
        description="Attaches a pointer even when neither it nor its target is newly mapped."/>
    <AD id="omp.num.teams" type="Integer" min="0" max="2147483647" required="false"
        description="The most teams on a GPU where there is no clause."/>
    <AD id="omp.teams.thread.limit" type="Integer" min="0" max="2147483647" required="false"
        description="The most threads in a team on a GPU where there is no clause."/>
    <AD id="libomptarget.min.threads.for.low.trip.count" type="Integer" min="1" max="2147483647" required="false" default="32"
        description="The size of a team for a short loop."/>
    <AD id="libomptarget.reuse.blocks.for.high.trip.count" type="Boolean" required="false" gantry:default="on"
        description="Whether a long loop keeps to the device's usual number of teams."/>
    <AD id="libomptarget.shared.memory.size" type="String" gantry:kind="size" required="false" default="0"
        description="Dynamic shared memory for every team."/>
    <AD id="libomptarget.device.rtl.debug" type="Integer" min="0" max="2147483647" required="false" default="0" gantry:counts="for the next image"
        description="The debug bits that a GPU's device runtime is given."/>
    <AD id="libomptarget.heap.size" type="String" gantry:kind="size" required="false" gantry:default="1/64 of the memory, up to 256M" gantry:counts="for the next image"
        description="The device runtime's heap."/>
    <AD id="llvm.profile.file" type="String" required="false" default="default_%m.profraw" gantry:counts="at once"
        description="Where GPU code's profile counters are saved."/>
    <AD id="gantry.record" type="String" gantry:kind="file" required="false"
        description="Records one launch in this file."/>
    <AD id="gantry.record.kernel" type="String" required="false" gantry:default="any"
        description="A part of the recorded kernel's symbol, or its FILE:LINE."/>
    <AD id="gantry.record.launch" type="Long" min="1" max="9223372036854775807" required="false" default="1"
        description="Which of that kernel's launches is recorded."/>
  </OCD>
</metatype:MetaData>
