<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.gantry</groupId>
    <artifactId>gantry-launcher-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>gantry-kernel-compiler</artifactId>
  <name>Gantry kernel compiler</name>
  <description>Turns the groups of plain kernels into loops for the host device. Only the linker runs it.</description>

  <build>
    <plugins>
      <!-- It runs for a moment, which linking each concatenation would double. -->
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <configuration>
          <compilerArgs combine.children="append">
            <arg>-XDstringConcat=inline</arg>
          </compilerArgs>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
