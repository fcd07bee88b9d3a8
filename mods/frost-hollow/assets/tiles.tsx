<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" name="tiles" tilewidth="16" tileheight="16" tilecount="40" columns="8">
 <image source="tiles.png" width="128" height="80"/>
 <tile id="0" type="land">
  <properties>
   <property name="level" type="int" value="0"/>
  </properties>
 </tile>
 <tile id="1" type="land">
  <properties>
   <property name="level" type="int" value="1"/>
  </properties>
 </tile>
 <tile id="2" type="land">
  <properties>
   <property name="level" type="int" value="2"/>
  </properties>
 </tile>
 <tile id="3" type="land">
  <properties>
   <property name="level" type="int" value="3"/>
  </properties>
 </tile>
 <tile id="4" type="land">
  <properties>
   <property name="level" type="int" value="4"/>
  </properties>
 </tile>
 <tile id="5" type="land">
  <properties>
   <property name="level" type="int" value="5"/>
  </properties>
 </tile>
 <tile id="6" type="land">
  <properties>
   <property name="level" type="int" value="6"/>
  </properties>
 </tile>
 <tile id="7" type="land">
  <properties>
   <property name="level" type="int" value="7"/>
  </properties>
 </tile>
 <tile id="8" type="road"/>
 <tile id="9" type="road">
  <properties>
   <property name="feature" value="start"/>
   <property name="heading" value="north"/>
  </properties>
 </tile>
 <tile id="10" type="road">
  <properties>
   <property name="feature" value="start"/>
   <property name="heading" value="east"/>
  </properties>
 </tile>
 <tile id="11" type="road">
  <properties>
   <property name="feature" value="start"/>
   <property name="heading" value="south"/>
  </properties>
 </tile>
 <tile id="12" type="road">
  <properties>
   <property name="feature" value="start"/>
   <property name="heading" value="west"/>
  </properties>
 </tile>
 <tile id="13" type="road">
  <properties>
   <property name="feature" value="wide"/>
  </properties>
 </tile>
 <tile id="14" type="road">
  <properties>
   <property name="feature" value="crossing"/>
  </properties>
 </tile>
 <tile id="15" type="road">
  <properties>
   <property name="feature" value="pods"/>
  </properties>
 </tile>
 <tile id="16" type="road">
  <properties>
   <property name="feature" value="boost"/>
   <property name="side" type="int" value="-1"/>
  </properties>
 </tile>
 <tile id="17" type="road">
  <properties>
   <property name="feature" value="boost"/>
   <property name="side" type="int" value="0"/>
  </properties>
 </tile>
 <tile id="18" type="road">
  <properties>
   <property name="feature" value="boost"/>
   <property name="side" type="int" value="1"/>
  </properties>
 </tile>
 <tile id="19" type="road">
  <properties>
   <property name="feature" value="ramp"/>
  </properties>
 </tile>
 <tile id="20" type="road">
  <properties>
   <property name="feature" value="gap"/>
  </properties>
 </tile>
 <tile id="21" type="road">
  <properties>
   <property name="feature" value="planks"/>
  </properties>
 </tile>
 <tile id="22" type="road">
  <properties>
   <property name="feature" value="raft"/>
  </properties>
 </tile>
 <tile id="23" type="road">
  <properties>
   <property name="feature" value="log"/>
  </properties>
 </tile>
 <tile id="24" type="water"/>
 <tile id="25" type="scenery">
  <properties>
   <property name="model" value="models/daisy"/>
   <property name="scale" type="float" value="1.8"/>
  </properties>
 </tile>
 <tile id="26" type="scenery">
  <properties>
   <property name="model" value="models/tulip"/>
   <property name="scale" type="float" value="1.8"/>
  </properties>
 </tile>
 <tile id="27" type="scenery">
  <properties>
   <property name="model" value="models/toadstool"/>
   <property name="scale" type="float" value="2.6"/>
  </properties>
 </tile>
 <tile id="28" type="scenery">
  <properties>
   <property name="model" value="models/tree"/>
   <property name="scale" type="float" value="1.2"/>
  </properties>
 </tile>
 <tile id="29" type="scenery">
  <properties>
   <property name="model" value="models/bush"/>
   <property name="scale" type="float" value="1.3"/>
  </properties>
 </tile>
 <tile id="30" type="scenery">
  <properties>
   <property name="model" value="models/stone"/>
   <property name="scale" type="float" value="2.5"/>
  </properties>
 </tile>
 <tile id="31" type="scenery">
  <properties>
   <property name="model" value="models/flowerpot"/>
   <property name="scale" type="float" value="1.3"/>
  </properties>
 </tile>
 <tile id="32" type="scenery">
  <properties>
   <property name="model" value="models/can"/>
   <property name="scale" type="float" value="1.3"/>
  </properties>
 </tile>
 <tile id="33" type="scenery">
  <properties>
   <property name="model" value="models/pumpkin"/>
   <property name="scale" type="float" value="1.8"/>
  </properties>
 </tile>
 <tile id="34" type="scenery">
  <properties>
   <property name="model" value="models/jack"/>
   <property name="scale" type="float" value="2.0"/>
  </properties>
 </tile>
 <tile id="35" type="scenery">
  <properties>
   <property name="model" value="models/lantern"/>
   <property name="scale" type="float" value="1.5"/>
  </properties>
 </tile>
 <tile id="36" type="scenery">
  <properties>
   <property name="model" value="models/glowcaps"/>
   <property name="scale" type="float" value="3.0"/>
  </properties>
 </tile>
 <tile id="37" type="scenery">
  <properties>
   <property name="model" value="models/lotus"/>
   <property name="scale" type="float" value="2.6"/>
  </properties>
 </tile>
 <tile id="38" type="scenery">
  <properties>
   <property name="model" value="models/reeds"/>
   <property name="scale" type="float" value="1.8"/>
  </properties>
 </tile>
 <tile id="39" type="scenery">
  <properties>
   <property name="model" value="models/lighthouse"/>
   <property name="scale" type="float" value="1.0"/>
  </properties>
 </tile>
</tileset>
