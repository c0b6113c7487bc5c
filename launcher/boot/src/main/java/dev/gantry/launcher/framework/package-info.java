/** What Felix needs in order to run on the class path's jars, and to leave no folder behind. */
package dev.gantry.launcher.framework;
