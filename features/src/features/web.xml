<?xml version="1.0" encoding="UTF-8"?>
<!-- Only for the distribution, whose properties keep it on loopback and locked. It is not in the .kar. -->
<features name="gantry-web-${project.version}" xmlns="http://karaf.apache.org/xmlns/features/v1.6.0">
  <feature name="gantry-web" version="${project.version}" description="An HTTP server, the Web Console and the health checks">
    <bundle>mvn:org.apache.felix/org.apache.felix.http.servlet-api/6.1.0</bundle>
    <bundle>mvn:commons-io/commons-io/2.20.0</bundle>
    <bundle>mvn:commons-fileupload/commons-fileupload/1.6.0</bundle>
    <bundle>mvn:org.apache.felix/org.apache.felix.http.jetty12/1.1.8</bundle>
    <bundle>mvn:org.owasp.encoder/encoder/1.3.1</bundle>
    <bundle>mvn:org.apache.felix/org.apache.felix.inventory/2.0.0</bundle>
    <bundle>mvn:org.apache.felix/org.apache.felix.webconsole/5.0.18</bundle>
    <bundle dependency="true">mvn:org.apache.karaf.services/org.apache.karaf.services.eventadmin/${karaf.version}</bundle>
    <bundle>mvn:org.osgi/org.osgi.service.condition/1.0.0</bundle>
    <bundle>mvn:org.apache.felix/org.apache.felix.healthcheck.api/2.0.4</bundle>
    <bundle>mvn:org.apache.felix/org.apache.felix.healthcheck.core/2.3.0</bundle>
    <bundle dependency="true">mvn:org.osgi/org.osgi.service.component/1.5.1</bundle>
    <bundle dependency="true">mvn:org.apache.felix/org.apache.felix.scr/2.2.18</bundle>
  </feature>
</features>
