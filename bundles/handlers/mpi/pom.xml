<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.gantry</groupId>
    <artifactId>gantry-bundles</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>gantry-handler-mpi</artifactId>
  <name>Gantry MPI handler</name>
  <description>The program's MPI library for kernels</description>

  <dependencies>
    <dependency>
      <groupId>dev.gantry</groupId>
      <artifactId>gantry-spi</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.gantry</groupId>
      <artifactId>gantry-mpi</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
