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

  <modules>
    <module>boot</module>
    <module>native</module>
    <module>device</module>
    <module>dist</module>
  </modules>
</project>
