"""Writes a sheet and a map of three layers into a folder: files.py FOLDER PIXELS TILES, each a side."""

import base64
import json
import random
import struct
import sys
import zlib

folder, pixels, tiles = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
random.seed(1)


def png(name: str, side: int) -> None:
    def chunk(kind: bytes, data: bytes) -> bytes:
        return (
            struct.pack(">I", len(data))
            + kind
            + data
            + struct.pack(">I", zlib.crc32(kind + data))
        )

    # Dark specks that never touch, so that a fill goes round them all and reaches the whole sheet.
    ground, speck = b"\x40\x90\x60\xff", b"\x10\x20\x30\xff"

    def row(y: int) -> bytes:
        return b"".join(
            speck if y % 2 and x % 2 and random.random() < 0.05 else ground
            for x in range(side)
        )

    data = zlib.compress(b"".join(b"\0" + row(y) for y in range(side)))
    header = struct.pack(">IIBBBBB", side, side, 8, 6, 0, 0, 0)
    with open(f"{folder}/{name}.png", "wb") as file:
        file.write(
            b"\x89PNG\r\n\x1a\n"
            + chunk(b"IHDR", header)
            + chunk(b"IDAT", data)
            + chunk(b"IEND", b"")
        )


def layer(number: int, share: float) -> dict[str, object]:
    cells = [
        random.randint(2, 256) if random.random() < share else 0
        for _ in range(tiles * tiles)
    ]
    data = base64.b64encode(
        zlib.compress(struct.pack(f"<{len(cells)}I", *cells))
    ).decode()
    return {
        "type": "tilelayer",
        "name": f"layer {number}",
        "width": tiles,
        "height": tiles,
        "encoding": "base64",
        "compression": "zlib",
        "data": data,
    }


png("sheet", pixels)
png("tiles", 256)
tileset = {
    "firstgid": 1,
    "name": "tiles",
    "image": "tiles.png",
    "tilewidth": 16,
    "tileheight": 16,
}
layers = [layer(number, share) for number, share in enumerate([1, 0.3, 0.02])]
with open(f"{folder}/level.tmj", "w") as file:
    json.dump(
        {
            "width": tiles,
            "height": tiles,
            "tilewidth": 16,
            "tileheight": 16,
            "tilesets": [tileset],
            "layers": layers,
        },
        file,
    )
