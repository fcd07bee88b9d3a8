// An exported page: the console and the game are both inside it.

/** A stream of the bytes that an element holds in base 64. */
async function embedded(id) {
  const packed = await fetch(`data:;base64,${element(id).textContent}`);
  element(id).remove();
  return packed.body;
}

async function unpackExport() {
  const cart = (await embedded("cart")).pipeThrough(new DecompressionStream("gzip"));
  putFile("/export/game.cart", new Uint8Array(await new Response(cart).arrayBuffer()));
  return embedded("runtime");
}

boot({home: JSON.parse(element("game").textContent).identity, program: unpackExport()});
