<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" name="tiles" tilewidth="12" tileheight="12" tilecount="8" columns="8">
 <image source="tiles.png" width="96" height="12"/>
 <tile id="0" type="solid"/>
 <tile id="1" type="solid"/>
 <tile id="2" type="solid"/>
 <tile id="3" type="solid"/>
 <tile id="4" type="solid"/>
 <tile id="5" type="solid"/>
 <tile id="6" type="platform"/>
 <tile id="7" type="thorns"/>
</tileset>
