<?xml version="1.0" encoding="UTF-8"?>
<metatype:MetaData xmlns:metatype="http://www.osgi.org/xmlns/metatype/v1.4.0" xmlns:gantry="urn:gantry:metatype:1">
  <OCD id="dev.gantry" name="Gantry" gantry:counts="at once">
    <AD id="gantry.bundle.quota" type="String" gantry:kind="limit" required="false" gantry:default="no limit"
        description="How much device, shared and pinned memory a bundle may have on each device, as in 256M, com.example.big=2G."/>
    <AD id="gantry.bundle.queues" type="String" gantry:kind="limit" required="false" gantry:default="256 for a bundle that has a quota, and otherwise no limit"
        description="How many queues a bundle may have on each device, as in 64, com.example.busy=512."/>
    <AD id="gantry.isolation" type="String" gantry:kind="limit" required="false" gantry:default="off" gantry:counts="for bundles that start afterwards"
        description="Whether a bundle's kernels run in a process of its own, as in on, com.example.trusted=off."/>
    <AD id="gantry.kernel.timeout" type="String" gantry:kind="limit" required="false" gantry:default="no limit"
        description="The seconds after which an isolated kernel is ended, as in 30, com.example.slow=600."/>
    <AD id="gantry.pool.limit" type="String" gantry:kind="size" required="false" gantry:default="1/16 of the device's memory" gantry:counts="for devices not yet listed"
        description="How much freed memory in large blocks a device keeps for reuse."/>
    <AD id="gantry.log.file" type="String" gantry:kind="file" required="false"
        description="A file to which optional messages are appended."/>
    <AD id="gantry.log.limit" type="String" gantry:kind="size" required="false" default="64M"
        description="The size at which the log file stops growing."/>
    <AD id="libomptarget.info" type="Long" min="-1" max="4294967295" required="false" default="0"
        description="Bits that turn on messages."/>
    <AD id="libomptarget.debug" type="String" gantry:kind="topics" required="false"
        description="Types and levels of messages, as in Kernel,Mapping:2."/>
  </OCD>
</metatype:MetaData>
