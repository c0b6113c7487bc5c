<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.gantry</groupId>
    <artifactId>gantry-launcher-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>gantry-maven-plugin</artifactId>
  <packaging>maven-plugin</packaging>
  <name>Gantry Maven plugin</name>
  <description>Compiles plain kernels into an application's jar, and writes a typed Java class for each source</description>

  <properties>
    <!-- Maven may run on an older JDK than the application, which a toolchain compiles. -->
    <maven.compiler.release>17</maven.compiler.release>
    <maven.api.version>3.9.12</maven.api.version>
    <plugin.tools.version>3.15.2</plugin.tools.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.codehaus.plexus</groupId>
      <artifactId>plexus-utils</artifactId>
      <version>3.6.0</version>
    </dependency>
    <dependency>
      <groupId>org.apache.maven</groupId>
      <artifactId>maven-core</artifactId>
      <version>${maven.api.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.maven.plugin-tools</groupId>
      <artifactId>maven-plugin-annotations</artifactId>
      <version>${plugin.tools.version}</version>
      <scope>provided</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-plugin-plugin</artifactId>
        <version>${plugin.tools.version}</version>
        <configuration>
          <goalPrefix>gantry</goalPrefix>
          <requiredMavenVersion>3.6.3</requiredMavenVersion>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
