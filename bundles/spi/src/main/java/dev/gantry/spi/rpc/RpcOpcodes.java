package dev.gantry.spi.rpc;

import java.lang.annotation.ElementType;
import java.lang.annotation.Target;
import org.osgi.service.component.annotations.ComponentPropertyType;

/**
 * Declares the opcodes of a {@link Handler}. An opcode's top byte is a letter for its owner, as in
 * {@code 'x' << 24 | 1}. LLVM has c, f and o, and Gantry has F, G and M.
 */
@ComponentPropertyType
@Target(ElementType.TYPE)
public @interface RpcOpcodes {
  /** Returns the opcodes. */
  int[] value();
}
