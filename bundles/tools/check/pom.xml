<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.gantry</groupId>
    <artifactId>gantry-bundles</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>gantry-tool-check</artifactId>
  <name>Gantry check tool</name>
  <description>Finds mapping bugs and wasted transfers</description>

  <dependencies>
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
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <executions>
          <execution>
            <id>make</id>
            <phase>generate-resources</phase>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
