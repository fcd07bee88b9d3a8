"""Opens Pyxel's window, shows one frame and exits."""

import os

import pyxel


def update() -> None:
    if pyxel.frame_count > 0:
        os._exit(0)


def draw() -> None:
    pyxel.cls(1)


pyxel.init(320, 180, fps=60, display_scale=1)
pyxel.run(update, draw)
