<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.gantry</groupId>
    <artifactId>gantry-bundles</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>gantry-driver-remote</artifactId>
  <name>Gantry remote driver</name>
  <description>Other ranks' devices over MPI, and the server that lends them</description>

  <dependencies>
    <dependency>
      <groupId>dev.gantry</groupId>
      <artifactId>gantry-lending</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.gantry</groupId>
      <artifactId>gantry-mpi</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
