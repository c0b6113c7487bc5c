/** Gantry's Java API. On the module path, its use of the starter brings in the launcher. */
module dev.gantry.api {
  requires transitive dev.gantry.spi;

  exports dev.gantry.api;

  uses dev.gantry.api.Gantry.Starter;
}
