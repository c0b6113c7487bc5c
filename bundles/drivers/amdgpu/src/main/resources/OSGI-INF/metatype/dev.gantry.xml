<?xml version="1.0" encoding="UTF-8"?>
<metatype:MetaData xmlns:metatype="http://www.osgi.org/xmlns/metatype/v1.4.0" xmlns:gantry="urn:gantry:metatype:1">
  <OCD id="dev.gantry" name="Gantry" gantry:counts="when the driver next starts">
    <AD id="libomptarget.stack.size" type="String" gantry:kind="size" required="false" gantry:default="the driver's choice"
        description="Each GPU thread's stack."/>
    <AD id="ompx.apu.maps" type="Boolean" required="false" gantry:default="on for an APU"
        description="Whether an AMD GPU with XNACK on maps in place."/>
    <AD id="libomptarget.amdgpu.num.hsa.queues" type="Integer" min="1" max="128" required="false" default="4"
        description="Hardware queues for each priority."/>
    <AD id="libomptarget.amdgpu.hsa.queue.size" type="Integer" min="1" max="1048576" required="false" default="512"
        description="Packets in each hardware queue."/>
    <AD id="libomptarget.amdgpu.hsa.queue.busy.tracking" type="Boolean" required="false" gantry:default="on"
        description="Whether work goes to the least busy hardware queue."/>
    <AD id="gantry.amdgpu.pipe.tracking" type="Boolean" required="false" gantry:default="on"
        description="Whether a pipe's other queues count as its load."/>
    <AD id="gantry.amdgpu.graph.batch" type="Integer" min="1" max="1048576" required="false" default="256"
        description="The largest batch of a graph's packets."/>
    <AD id="libomptarget.amdgpu.num.initial.hsa.signals" type="Integer" min="0" max="4096" required="false" default="0"
        description="Signals that are made in advance."/>
    <AD id="libomptarget.amdgpu.stream.busywait" type="Integer" min="0" max="2147483647" required="false" default="2000000"
        description="Microseconds that a wait spins before it sleeps."/>
    <AD id="libomptarget.amdgpu.teams.per.cu" type="Integer" min="1" max="1024" required="false" default="4"
        description="The usual number of teams for each compute unit."/>
    <AD id="libomptarget.amdgpu.use.multiple.sdma.engines" type="Boolean" required="false" gantry:default="on"
        description="Whether copies take turns on the SDMA engines that ROCr prefers."/>
    <AD id="gantry.amdgpu.shader.copy.size" type="String" gantry:kind="size" required="false" default="16K"
        description="A smaller copy runs in a shader instead of an SDMA engine."/>
    <AD id="libomptarget.amdgpu.max.async.copy.bytes" type="String" gantry:kind="size" required="false" gantry:default="no limit"
        description="A larger copy of pageable memory is pinned where it is."/>
    <AD id="gantry.amdgpu.virtual.heap" type="Boolean" required="false" gantry:default="off"
        description="Whether device memory comes from one reserved range."/>
    <AD id="gantry.amdgpu.device.arguments" type="Boolean" required="false" gantry:default="on for gfx94x"
        description="Whether kernels' arguments lie in the GPU's memory."/>
  </OCD>
</metatype:MetaData>
