<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.gantry</groupId>
    <artifactId>gantry-bundles</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>gantry-rpc</artifactId>
  <name>Gantry RPC server</name>
  <description>Answers the calls that running kernels make to the host</description>

  <dependencies>
    <dependency>
      <groupId>dev.gantry</groupId>
      <artifactId>gantry-core</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
