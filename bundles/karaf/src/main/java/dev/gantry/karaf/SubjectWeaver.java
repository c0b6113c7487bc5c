package dev.gantry.karaf;

import java.lang.classfile.Attributes;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeElement;
import java.lang.classfile.CodeModel;
import java.lang.classfile.constantpool.MemberRefEntry;
import java.lang.classfile.constantpool.PoolEntry;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.MethodTypeDesc;
import java.util.Set;
import org.osgi.annotation.bundle.Header;
import org.osgi.framework.BundleActivator;
import org.osgi.framework.BundleContext;
import org.osgi.framework.Constants;
import org.osgi.framework.hooks.weaving.WeavingHook;
import org.osgi.framework.hooks.weaving.WovenClass;

/**
 * Karaf 4.4 finds a command's user by {@code Subject.getSubject}, which throws on JDK 25 and so
 * takes down its shell. This points those calls in Karaf's classes at {@link Subjects}. It starts
 * before Declarative Services does, hence the activator.
 */
@Header(name = Constants.BUNDLE_ACTIVATOR, value = "${@class}")
public final class SubjectWeaver implements BundleActivator, WeavingHook {
  private static final ClassDesc SUBJECTS = ClassDesc.of(Subjects.class.getName());
  private static final Set<String> REPLACED =
      Set.of(
          "javax/security/auth/Subject.getSubject",
          "javax/security/auth/Subject.doAs",
          "org/apache/karaf/util/jaas/JaasHelper.doAs");

  @Override
  public void start(BundleContext context) {
    // Weaving must not be what first loads this bundle's own classes.
    Subjects.getSubject(null);
    context.registerService(WeavingHook.class, this, null);
  }

  @Override
  public void stop(BundleContext context) {
    // The framework withdraws the hook.
  }

  @Override
  public void weave(WovenClass woven) {
    if (!woven.getBundleWiring().getBundle().getLocation().startsWith("mvn:org.apache.karaf")) {
      return;
    }
    ClassModel model = ClassFile.of().parse(woven.getBytes());
    for (PoolEntry entry : model.constantPool()) {
      if (entry instanceof MemberRefEntry method && isReplaced(method)) {
        woven.setBytes(redirected(model));
        woven.getDynamicImports().add(Subjects.class.getPackageName());
        return;
      }
    }
  }

  /** A call keeps its size and its effect on the stack, so each method's frames still hold. */
  private static byte[] redirected(ClassModel model) {
    return ClassFile.of(ClassFile.StackMapsOption.DROP_STACK_MAPS)
        .transformClass(
            model,
            ClassTransform.transformingMethods(
                (method, part) -> {
                  if (part instanceof CodeModel body) {
                    method.withCode(
                        code -> {
                          body.forEach(element -> redirect(code, element));
                          body.findAttribute(Attributes.stackMapTable()).ifPresent(code::with);
                        });
                  } else {
                    method.with(part);
                  }
                }));
  }

  private static void redirect(CodeBuilder code, CodeElement element) {
    if (element instanceof InvokeInstruction call && isReplaced(call.method())) {
      MethodTypeDesc type = call.typeSymbol();
      code.invokestatic(
          SUBJECTS,
          call.name().stringValue(),
          type.parameterCount() == 1 ? type.changeParameterType(0, ConstantDescs.CD_Object) : type);
    } else {
      code.with(element);
    }
  }

  private static boolean isReplaced(MemberRefEntry method) {
    return REPLACED.contains(method.owner().asInternalName() + "." + method.name().stringValue());
  }
}
