<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.gantry</groupId>
    <artifactId>gantry-bundles</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>gantry-driver-kit</artifactId>
  <name>Gantry driver kit</name>
  <description>What any GPU driver needs: queues on a vendor's streams, staged copies and library loading</description>

  <dependencies>
    <dependency>
      <groupId>dev.gantry</groupId>
      <artifactId>gantry-image</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-source-plugin</artifactId>
      </plugin>
      <plugin>
        <artifactId>maven-javadoc-plugin</artifactId>
        <configuration>
          <excludePackageNames>dev.gantry.driver.kit.internal</excludePackageNames>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- The baseline, from the first release that has the kit. -->
    <profile>
      <id>released</id>
      <activation>
        <file>
          <exists>${basedir}/../../released/gantry-driver-kit.jar</exists>
        </file>
      </activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-install-plugin</artifactId>
            <executions>
              <execution>
                <id>released-driver-kit</id>
                <phase>initialize</phase>
                <goals>
                  <goal>install-file</goal>
                </goals>
                <configuration>
                  <file>../../released/gantry-driver-kit.jar</file>
                  <groupId>dev.gantry.released</groupId>
                  <artifactId>gantry-driver-kit</artifactId>
                  <version>${released.version}</version>
                  <packaging>jar</packaging>
                  <generatePom>true</generatePom>
                </configuration>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <groupId>biz.aQute.bnd</groupId>
            <artifactId>bnd-baseline-maven-plugin</artifactId>
            <configuration>
              <diffpackages>dev.gantry.driver.kit</diffpackages>
            </configuration>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
