<?xml version="1.0" encoding="UTF-8"?>
<features name="gantry-${project.version}" xmlns="http://karaf.apache.org/xmlns/features/v1.6.0">
  <feature name="gantry-runtime" version="${project.version}" description="The runtime, with no driver">
    <config name="org.apache.karaf.command.acl.gantry">
      drain = admin
      resume = admin
      kill = admin
      replace = admin
      trace = admin
    </config>
    <bundle dependency="true">mvn:org.osgi/org.osgi.util.function/1.2.0</bundle>
    <bundle dependency="true">mvn:org.osgi/org.osgi.util.promise/1.3.0</bundle>
    <bundle dependency="true">mvn:org.osgi/org.osgi.service.component/1.5.1</bundle>
    <bundle dependency="true">mvn:org.apache.felix/org.apache.felix.scr/2.2.18</bundle>
    <bundle>mvn:dev.gantry/gantry-spi/${project.version}</bundle>
    <bundle>mvn:dev.gantry/gantry-image/${project.version}</bundle>
    <bundle>mvn:dev.gantry/gantry-core/${project.version}</bundle>
    <bundle>mvn:dev.gantry/gantry-openmp/${project.version}</bundle>
    <bundle>mvn:dev.gantry/gantry-abi/${project.version}</bundle>
    <bundle>mvn:dev.gantry/gantry-api/${project.version}</bundle>
    <bundle>mvn:dev.gantry/gantry-api-service/${project.version}</bundle>
    <bundle>mvn:dev.gantry/gantry-driver-kit/${project.version}</bundle>
    <bundle>mvn:dev.gantry/gantry-lending/${project.version}</bundle>
    <bundle>mvn:dev.gantry/gantry-isolation/${project.version}</bundle>
    <bundle>mvn:dev.gantry/gantry-rpc/${project.version}</bundle>
    <bundle>mvn:dev.gantry/gantry-ompt/${project.version}</bundle>
    <!-- It has to be watching before an application gets the runtime. -->
    <bundle start-level="79">mvn:dev.gantry/gantry-container/${project.version}</bundle>
  </feature>

  <feature name="gantry-driver-host" version="${project.version}" description="The machine's processors as devices">
    <feature version="${project.version}">gantry-runtime</feature>
    <bundle>mvn:dev.gantry/gantry-driver-host/${project.version}</bundle>
  </feature>

  <feature name="gantry-driver-cuda" version="${project.version}" description="NVIDIA GPUs">
    <feature version="${project.version}">gantry-runtime</feature>
    <bundle>mvn:dev.gantry/gantry-driver-cuda/${project.version}</bundle>
  </feature>

  <feature name="gantry-driver-amdgpu" version="${project.version}" description="AMD GPUs">
    <feature version="${project.version}">gantry-runtime</feature>
    <bundle>mvn:dev.gantry/gantry-driver-amdgpu/${project.version}</bundle>
  </feature>

  <feature name="gantry-driver-levelzero" version="${project.version}" description="Intel GPUs">
    <feature version="${project.version}">gantry-runtime</feature>
    <bundle>mvn:dev.gantry/gantry-driver-levelzero/${project.version}</bundle>
  </feature>

  <feature name="gantry-driver-remote" version="${project.version}" description="Other nodes' devices, over MPI">
    <feature version="${project.version}">gantry-runtime</feature>
    <bundle>mvn:dev.gantry/gantry-mpi/${project.version}</bundle>
    <bundle>mvn:dev.gantry/gantry-driver-remote/${project.version}</bundle>
  </feature>

  <feature name="gantry-handler-libc" version="${project.version}" description="The C library for kernels">
    <feature version="${project.version}">gantry-runtime</feature>
    <bundle>mvn:dev.gantry/gantry-handler-libc/${project.version}</bundle>
  </feature>

  <feature name="gantry-handler-fortran" version="${project.version}" description="Fortran's output for kernels">
    <feature version="${project.version}">gantry-runtime</feature>
    <bundle>mvn:dev.gantry/gantry-handler-fortran/${project.version}</bundle>
  </feature>

  <feature name="gantry-handler-mpi" version="${project.version}" description="MPI for kernels">
    <feature version="${project.version}">gantry-runtime</feature>
    <bundle>mvn:dev.gantry/gantry-mpi/${project.version}</bundle>
    <bundle>mvn:dev.gantry/gantry-handler-mpi/${project.version}</bundle>
  </feature>

  <feature name="gantry-tool-trace" version="${project.version}" description="The timeline">
    <feature version="${project.version}">gantry-runtime</feature>
    <bundle>mvn:dev.gantry/gantry-tool-trace/${project.version}</bundle>
  </feature>

  <feature name="gantry-tool-check" version="${project.version}" description="The mapping checker">
    <feature version="${project.version}">gantry-runtime</feature>
    <bundle>mvn:dev.gantry/gantry-tool-check/${project.version}</bundle>
  </feature>

  <feature name="gantry-console" version="${project.version}" description="Commands, health checks, metrics and the Web Console page">
    <feature version="${project.version}">gantry-runtime</feature>
    <bundle dependency="true">mvn:javax.servlet/javax.servlet-api/3.1.0</bundle>
    <bundle dependency="true">mvn:org.apache.felix/org.apache.felix.healthcheck.api/2.0.4</bundle>
    <bundle dependency="true">mvn:com.google.code.findbugs/jsr305/3.0.2</bundle>
    <bundle dependency="true">mvn:io.prometheus/prometheus-metrics-config/1.10.0</bundle>
    <bundle dependency="true">mvn:io.prometheus/prometheus-metrics-model/1.10.0</bundle>
    <bundle dependency="true">mvn:io.prometheus/prometheus-metrics-exposition-textformats/1.10.0</bundle>
    <bundle>mvn:dev.gantry/gantry-plugins/${project.version}</bundle>
    <bundle>mvn:dev.gantry/gantry-console/${project.version}</bundle>
  </feature>

  <feature name="gantry" version="${project.version}" description="All of Gantry">
    <feature version="${project.version}">gantry-driver-host</feature>
    <feature version="${project.version}">gantry-driver-cuda</feature>
    <feature version="${project.version}">gantry-driver-amdgpu</feature>
    <feature version="${project.version}">gantry-driver-levelzero</feature>
    <feature version="${project.version}">gantry-driver-remote</feature>
    <feature version="${project.version}">gantry-handler-libc</feature>
    <feature version="${project.version}">gantry-handler-fortran</feature>
    <feature version="${project.version}">gantry-handler-mpi</feature>
    <feature version="${project.version}">gantry-tool-trace</feature>
    <feature version="${project.version}">gantry-tool-check</feature>
    <feature version="${project.version}">gantry-console</feature>
  </feature>
</features>
