<?xml version="1.0" encoding="UTF-8"?>
<!-- It has no parent, so that importing it manages nothing but Gantry's own versions. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>dev.gantry</groupId>
  <artifactId>gantry-bom</artifactId>
  <version>0.1.0</version>
  <packaging>pom</packaging>
  <name>Gantry bill of materials</name>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>dev.gantry</groupId>
        <artifactId>gantry-api</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.gantry</groupId>
        <artifactId>gantry-spi</artifactId>
        <version>${project.version}</version>
      </dependency>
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
      <dependency>
        <groupId>dev.gantry</groupId>
        <artifactId>gantry-tck</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.gantry</groupId>
        <artifactId>gantry-launcher</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-install-plugin</artifactId>
        <version>3.1.4</version>
      </plugin>
    </plugins>
  </build>
</project>
