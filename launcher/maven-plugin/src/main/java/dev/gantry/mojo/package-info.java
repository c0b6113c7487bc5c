/** The Maven plugin for plain kernels. docs/java.md says how to use it. */
package dev.gantry.mojo;
