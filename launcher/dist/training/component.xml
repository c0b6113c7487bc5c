<?xml version="1.0" encoding="UTF-8"?>
<scr:component xmlns:scr="http://www.osgi.org/xmlns/scr/v1.3.0" name="training">
  <service>
    <provide interface="dev.gantry.spi.tool.Tool"/>
  </service>
  <reference name="reports" interface="dev.gantry.spi.tool.Reports"/>
  <implementation class="dev.gantry.training.TrainingTool"/>
</scr:component>
