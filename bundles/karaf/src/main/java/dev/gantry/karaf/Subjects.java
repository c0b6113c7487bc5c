package dev.gantry.karaf;

import java.security.PrivilegedAction;
import java.security.PrivilegedActionException;
import java.security.PrivilegedExceptionAction;
import javax.security.auth.Subject;
import org.jspecify.annotations.Nullable;

/**
 * Whom a thread works for. Karaf counts on a new thread taking that from its maker, which the JDK's
 * own replacement for {@code Subject.getSubject} does not do.
 */
public final class Subjects {
  private static final ThreadLocal<@Nullable Subject> CURRENT = new InheritableThreadLocal<>();

  private Subjects() {}

  /** Takes the access-control context that the JDK's method did, and has no use for it. */
  public static @Nullable Subject getSubject(@Nullable Object context) {
    Subject own = CURRENT.get();
    return own != null ? own : Subject.current();
  }

  public static <T> T doAs(@Nullable Subject subject, PrivilegedAction<T> action) {
    Subject outer = CURRENT.get();
    CURRENT.set(subject);
    try {
      return action.run();
    } finally {
      CURRENT.set(outer);
    }
  }

  public static <T> T doAs(@Nullable Subject subject, PrivilegedExceptionAction<T> action)
      throws PrivilegedActionException {
    Subject outer = CURRENT.get();
    CURRENT.set(subject);
    try {
      return action.run();
    } catch (RuntimeException unchecked) {
      throw unchecked;
    } catch (Exception checked) {
      throw new PrivilegedActionException(checked);
    } finally {
      CURRENT.set(outer);
    }
  }
}
