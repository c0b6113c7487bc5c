<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.gantry</groupId>
    <artifactId>gantry</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>gantry-launcher-parent</artifactId>
  <packaging>pom</packaging>
  <name>Gantry launcher</name>
  <description>All that runs Gantry outside a container</description>

  <properties>
    <slf4j.version>2.0.20</slf4j.version>
  </properties>

  <modules>
    <module>boot</module>
    <module>maven</module>
    <module>maven-plugin</module>
    <module>kernels</module>
    <module>native</module>
    <module>device</module>
    <module>dist</module>
  </modules>
</project>
