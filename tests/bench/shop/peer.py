"""Starts Pyxel with no window, and draws one frame."""

import pyxel

pyxel.init(320, 180, headless=True)
pyxel.cls(1)
