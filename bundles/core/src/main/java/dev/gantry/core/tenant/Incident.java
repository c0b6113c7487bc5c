package dev.gantry.core.tenant;

import java.time.Instant;

/** Something that has gone wrong for a tenant, and that an operator should hear of. */
public record Incident(Instant time, String tenant, String message) {}
