package dev.gantry.tool.trace;

import dev.gantry.spi.tool.DataOperation;
import dev.gantry.spi.tool.Target;
import java.util.Locale;

/** What the trace calls things. */
final class Words {
  private Words() {}

  static String of(Target target) {
    boolean nowait = target.isNowait();
    return switch (target.kind()) {
      case REGION -> nowait ? "target nowait" : "target";
      case ENTER_DATA -> nowait ? "enter data nowait" : "enter data";
      case EXIT_DATA -> nowait ? "exit data nowait" : "exit data";
      case UPDATE -> nowait ? "update nowait" : "update";
    };
  }

  static String of(DataOperation operation) {
    return switch (operation.kind()) {
      case TO_DEVICE -> "to device";
      case FROM_DEVICE -> "from device";
      case TO_PEER -> "between devices";
      case ALLOCATE -> "allocate";
      case DELETE -> "delete";
      case FILL -> "memset";
      default -> operation.kind().name().toLowerCase(Locale.ROOT);
    };
  }
}
