<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.gantry</groupId>
    <artifactId>gantry-bundles</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>gantry-mpi</artifactId>
  <name>Gantry MPI binding</name>
  <description>The ABIs of MPI, for the MPI handler and the remote driver</description>

  <dependencies>
    <dependency>
      <groupId>dev.gantry</groupId>
      <artifactId>gantry-spi</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
