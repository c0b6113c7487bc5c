<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.gantry</groupId>
    <artifactId>gantry-bundles</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>gantry-lending</artifactId>
  <name>Gantry lending</name>
  <description>How one process lends its devices to another: the protocol, the client and the server</description>
  <dependencies>
    <dependency>
      <groupId>dev.gantry</groupId>
      <artifactId>gantry-image</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.gantry</groupId>
      <artifactId>gantry-driver-kit</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
