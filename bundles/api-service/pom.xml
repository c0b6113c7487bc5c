<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.gantry</groupId>
    <artifactId>gantry-bundles</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>gantry-api-service</artifactId>
  <name>Gantry API service</name>
  <description>Implements the Java API</description>

  <dependencies>
    <dependency>
      <groupId>dev.gantry</groupId>
      <artifactId>gantry-api</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.gantry</groupId>
      <artifactId>gantry-core</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.gantry</groupId>
      <artifactId>gantry-image</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
