/** Gantry's Java API. On the module path, its use of the starter brings in the launcher. */
@SuppressWarnings({"requires-automatic", "requires-transitive-automatic"})
module dev.gantry.api {
  requires transitive dev.gantry.spi;
  requires static org.jspecify;
  requires static transitive osgi.annotation;

  exports dev.gantry.api;

  uses dev.gantry.api.Gantry.Starter;
}
