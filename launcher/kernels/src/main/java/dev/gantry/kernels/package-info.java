/**
 * Gives each plain kernel for the host device a function that runs whole groups, as loops over
 * their threads. It works on the text of LLVM IR, at the link; docs/architecture.md has the method.
 */
package dev.gantry.kernels;
