package dev.gantry.tck;

import dev.gantry.spi.rpc.RpcOpcodes;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.classfile.AnnotationValue;
import java.lang.classfile.Attributes;
import java.lang.classfile.ClassFile;
import java.util.List;

/** Reads {@link RpcOpcodes} from a class file, as reflection does not see it. */
final class DeclaredOpcodes {
  private DeclaredOpcodes() {}

  static List<Integer> of(Class<?> type) {
    String file = "/" + type.getName().replace('.', '/') + ".class";
    try (InputStream bytes = type.getResourceAsStream(file)) {
      if (bytes == null) {
        return List.of(); // A lambda has no file.
      }
      return ClassFile.of()
          .parse(bytes.readAllBytes())
          .findAttribute(Attributes.runtimeInvisibleAnnotations())
          .stream()
          .flatMap(attribute -> attribute.annotations().stream())
          .filter(each -> each.className().equalsString(RpcOpcodes.class.descriptorString()))
          .flatMap(
              each ->
                  ((AnnotationValue.OfArray) each.elements().getFirst().value()).values().stream())
          .map(value -> ((AnnotationValue.OfInt) value).intValue())
          .toList();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}
