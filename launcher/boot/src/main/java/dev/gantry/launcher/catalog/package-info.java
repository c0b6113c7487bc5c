/** Which bundles a process outside a container has, when each starts, and how plugins change. */
package dev.gantry.launcher.catalog;
