<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.gantry</groupId>
    <artifactId>gantry</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>gantry-bundles</artifactId>
  <packaging>pom</packaging>
  <name>Gantry bundles</name>

  <modules>
    <module>spi</module>
    <module>image</module>
    <module>core</module>
    <module>openmp</module>
    <module>abi</module>
    <module>api</module>
    <module>rpc</module>
    <module>ompt</module>
    <module>container</module>
    <module>console</module>
    <module>karaf</module>
    <module>tck</module>
    <module>bom</module>
    <module>drivers/support</module>
    <module>drivers/host</module>
    <module>drivers/amdgpu</module>
    <module>drivers/cuda</module>
    <module>drivers/levelzero</module>
    <module>handlers/libc</module>
    <module>handlers/fortran</module>
    <module>handlers/mpi</module>
    <module>tools/trace</module>
    <module>tools/check</module>
  </modules>

  <dependencies>
    <dependency>
      <groupId>org.osgi</groupId>
      <artifactId>osgi.core</artifactId>
      <version>8.0.0</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.osgi</groupId>
      <artifactId>org.osgi.service.component</artifactId>
      <version>1.5.1</version>
      <scope>provided</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>

  <build>
    <!-- For the bundles that others build against. -->
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-source-plugin</artifactId>
          <version>3.3.1</version>
          <executions>
            <execution>
              <phase>verify</phase>
              <goals>
                <goal>jar-no-fork</goal>
              </goals>
            </execution>
          </executions>
        </plugin>
        <plugin>
          <artifactId>maven-javadoc-plugin</artifactId>
          <version>3.11.2</version>
          <configuration>
            <doclint>all,-missing</doclint>
            <quiet>true</quiet>
            <excludePackageNames>dev.gantry.api.service</excludePackageNames>
            <additionalJOption>-J-XX:TieredStopAtLevel=1</additionalJOption>
          </configuration>
          <executions>
            <execution>
              <phase>verify</phase>
              <goals>
                <goal>jar</goal>
              </goals>
            </execution>
          </executions>
        </plugin>
      </plugins>
    </pluginManagement>
    <plugins>
      <plugin>
        <groupId>biz.aQute.bnd</groupId>
        <artifactId>bnd-maven-plugin</artifactId>
        <version>${bnd.version}</version>
        <configuration>
          <bnd><![CDATA[
            Bundle-SymbolicName: dev.$[replacestring;${project.artifactId};-;.]
            Import-Package: !org.jspecify.*, *
            -conditionalpackage: dev.gantry.driver.support
            -noimportjava: true
            -noextraheaders: true
          ]]></bnd>
        </configuration>
        <executions>
          <execution>
            <goals>
              <goal>bnd-process</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <archive>
            <manifestFile>${project.build.outputDirectory}/META-INF/MANIFEST.MF</manifestFile>
          </archive>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
