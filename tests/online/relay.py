"""A bad network between consoles: relay.py HOST_PORT ROUND_TRIP_MS LOSS

It prints a port for guests to join in place of the host's. It passes their signalling on, with each address in it
replaced by a socket of its own. Those delay, drop and reorder every packet. On SIGTERM it prints what it has done.
"""

import asyncio
import random
import re
import signal
import socket
import sys
from collections import Counter

Address = tuple[str, int]

HOST_PORT, ROUND_TRIP, LOSS = (
    int(sys.argv[1]),
    float(sys.argv[2]) / 1000,
    float(sys.argv[3]),
)
# As a part of the delay. It is more than the time between two packets, so they overtake each other.
JITTER = 0.2
CANDIDATE = re.compile(rb" udp (\d+) (\S+) (\d+) typ ", re.IGNORECASE)

stand_ins: dict[Address, socket.socket] = {}
latest_arrival: dict[tuple[Address, Address], float] = {}
counts: Counter[str] = Counter()
chance = random.Random(1)


def stand_in(real: Address) -> socket.socket:
    if real not in stand_ins:
        stand_ins[real] = made = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        made.bind((real[0], 0))
        made.setblocking(False)
        asyncio.get_running_loop().add_reader(made, carry, made, real)
    return stand_ins[real]


def carry(arrived_at: socket.socket, receiver: Address) -> None:
    packet, sender = arrived_at.recvfrom(65536)
    if chance.random() < LOSS:
        counts["dropped"] += 1
        return
    loop = asyncio.get_running_loop()
    arrival = loop.time() + ROUND_TRIP / 2 * chance.uniform(1 - JITTER, 1 + JITTER)
    latest = latest_arrival.get((sender, receiver), 0)
    counts["reordered" if arrival < latest else "in order"] += 1
    latest_arrival[sender, receiver] = max(arrival, latest)
    loop.call_at(arrival, stand_in(sender).sendto, packet, receiver)


def redirected(candidate: re.Match[bytes]) -> bytes:
    address = (candidate[2].decode(), int(candidate[3]))
    if ":" in address[0]:
        return b" none "
    is_done = any(made.getsockname() == address for made in stand_ins.values())
    port = address[1] if is_done else stand_in(address).getsockname()[1]
    return b" udp %s %s %d typ " % (candidate[1], candidate[2], port)


async def pass_on(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    """Copies one direction of a WebSocket."""
    try:
        writer.write(await reader.readuntil(b"\r\n\r\n"))
        while True:
            kind, size = await reader.readexactly(2)
            is_masked, size = size & 0x80, size & 0x7F
            if size >= 126:
                size = int.from_bytes(await reader.readexactly(2 if size == 126 else 8))
            mask = await reader.readexactly(4) if is_masked else bytes(4)
            text = bytes(
                byte ^ mask[at % 4]
                for at, byte in enumerate(await reader.readexactly(size))
            )
            text = CANDIDATE.sub(redirected, text)
            length = (
                bytes([is_masked | len(text)])
                if len(text) < 126
                else bytes([is_masked | 126]) + len(text).to_bytes(2)
            )
            writer.write(
                bytes([kind]) + length + (bytes(4) if is_masked else b"") + text
            )
    except (asyncio.IncompleteReadError, ConnectionError):
        # So a peer's last packets come before the news that it has left.
        asyncio.get_running_loop().call_later(2 * ROUND_TRIP, writer.close)


async def serve(
    from_guest: asyncio.StreamReader, to_guest: asyncio.StreamWriter
) -> None:
    from_host, to_host = await asyncio.open_connection("127.0.0.1", HOST_PORT)
    await asyncio.gather(pass_on(from_guest, to_host), pass_on(from_host, to_guest))


async def main() -> None:
    server = await asyncio.start_server(serve, "127.0.0.1", 0)
    print(server.sockets[0].getsockname()[1], flush=True)
    ended = asyncio.Event()
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, ended.set)
    await ended.wait()
    print(counts["in order"], counts["reordered"], counts["dropped"], flush=True)


asyncio.run(main())
