/**
 * Brings in what the bundles need. They are automatic modules, which can require nothing, and of
 * which one brings in all the others.
 */
open module dev.gantry.launcher {
  requires transitive dev.gantry.api;
  requires dev.gantry.abi;
  requires dev.gantry.core;
  requires dev.gantry.ompt;
  requires dev.gantry.plugins;
  requires java.logging;
  requires java.management;
  requires java.xml;
  requires jdk.jfr;
  requires org.apache.felix.configadmin;
  requires org.apache.felix.framework;
  requires org.apache.felix.utils;
  requires org.osgi.service.component;

  provides dev.gantry.api.Gantry.Starter with
      dev.gantry.launcher.JavaBoot;
}
