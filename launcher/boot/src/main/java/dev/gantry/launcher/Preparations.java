package dev.gantry.launcher;

import dev.gantry.abi.Upcall;
import dev.gantry.spi.ffi.NativeFunction;
import dev.gantry.spi.ffi.NativeMemory;
import java.io.IOException;
import java.io.StringReader;
import java.text.DecimalFormatSymbols;
import javax.xml.parsers.ParserConfigurationException;
import javax.xml.parsers.SAXParserFactory;
import org.xml.sax.InputSource;
import org.xml.sax.SAXException;
import org.xml.sax.helpers.DefaultHandler;

/** Pays on a second core, in the order of need, for what the platform's start does once. */
final class Preparations implements Runnable {
  @Override
  public void run() {
    try {
      Class.forName("org.apache.felix.framework.util.Util");
      DecimalFormatSymbols.getInstance();
      parseXml();
      Upcall.address();
      NativeMemory.getLong(NativeFunction.libc("getpid").address());
    } catch (LinkageError
        | ClassNotFoundException
        | ParserConfigurationException
        | SAXException
        | IOException incomplete) {
      // The framework meets the same fault, and reports it.
    }
  }

  /** Declarative Services reads its components so. */
  private static void parseXml() throws ParserConfigurationException, SAXException, IOException {
    SAXParserFactory factory = SAXParserFactory.newInstance();
    factory.setNamespaceAware(true);
    factory
        .newSAXParser()
        .parse(
            new InputSource(new StringReader("<?xml version='1.0'?><a:b xmlns:a='c' d='e'/>")),
            new DefaultHandler());
  }
}
