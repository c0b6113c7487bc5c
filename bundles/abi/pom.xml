<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.gantry</groupId>
    <artifactId>gantry-bundles</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>gantry-abi</artifactId>
  <name>Gantry ABI</name>
  <description>The entry points of the C libraries</description>

  <dependencies>
    <dependency>
      <groupId>dev.gantry</groupId>
      <artifactId>gantry-openmp</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
