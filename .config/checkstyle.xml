<?xml version="1.0"?>
<!DOCTYPE module PUBLIC "-//Checkstyle//DTD Checkstyle Configuration 1.3//EN"
  "https://checkstyle.org/dtds/configuration_1_3.dtd">
<!-- Layout is the formatter's job; these rules are about names and structure. -->
<module name="Checker">
  <module name="FileLength"><property name="max" value="500"/></module>
  <!-- Every member of the API, the SPI and the driver kit is documented. -->
  <module name="SuppressionSingleFilter">
    <property name="id" value="PublicJavadoc"/>
    <property name="files" value="^(?!.*/bundles/((api|spi)/src/main/|drivers/kit/src/main/(?!.*/internal/)))"/>
  </module>
  <!-- These constants have the names that vendors' headers give them. -->
  <module name="SuppressionSingleFilter">
    <property name="checks" value="ConstantName"/>
    <property name="files" value="/bundles/drivers/.*Abi\.java"/>
  </module>
  <module name="SuppressionSingleFilter">
    <property name="id" value="MainThreadsFolder"/>
    <property name="files" value="^(?!.*/src/main/)"/>
  </module>
  <module name="RegexpSingleline">
    <property name="id" value="MainThreadsFolder"/>
    <property name="format" value="/proc/self/"/>
    <property name="message" value="This folder empties when the main thread ends; use /proc/thread-self."/>
  </module>
  <module name="TreeWalker">
    <module name="AvoidStarImport"/>
    <module name="UnusedImports"/>
    <module name="UnusedLocalVariable"/>
    <module name="NeedBraces"/>
    <module name="EmptyCatchBlock"/>
    <module name="EqualsHashCode"/>
    <module name="FallThrough"/>
    <module name="ModifierOrder"/>
    <module name="OneTopLevelClass"/>
    <module name="SimplifyBooleanExpression"/>
    <module name="StringLiteralEquality"/>
    <module name="ConstantName"/>
    <module name="MemberName"/>
    <module name="MethodName"/>
    <module name="TypeName"/>
    <module name="MethodLength"><property name="max" value="70"/></module>
    <module name="MissingJavadocType"/>
    <module name="MissingJavadocMethod"><property name="id" value="PublicJavadoc"/></module>
    <module name="JavadocVariable">
      <property name="id" value="PublicJavadoc"/>
      <property name="accessModifiers" value="public"/>
      <property name="tokens" value="VARIABLE_DEF"/>
    </module>
  </module>
</module>
