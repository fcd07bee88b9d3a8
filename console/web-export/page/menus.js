// Draws the menus' triangles with WebGL. `painter.rs` writes what this reads.

const VERTEX_BYTES = 20;
const VERTEX_SHADER = `#version 300 es
uniform vec2 points;
layout(location = 0) in vec2 place;
layout(location = 1) in vec2 texel;
layout(location = 2) in vec4 tint;
out vec2 at;
out vec4 colour;
void main() {
  gl_Position = vec4(place / points * vec2(2.0, -2.0) + vec2(-1.0, 1.0), 0.0, 1.0);
  at = texel;
  colour = tint;
}`;
const FRAGMENT_SHADER = `#version 300 es
precision highp float;
uniform sampler2D image;
in vec2 at;
in vec4 colour;
out vec4 painted;
void main() {
  painted = colour * texture(image, at);
}`;
/** Every device with WebGL 2 has at least 2048, and next to none lacks this. */
const LARGEST_TEXTURE = 4096;

const numbersIn = (bytes, at, count, Kind = Uint32Array) => new Kind(bytes.slice(at, at + count * 4).buffer);

/** Gives its devices. */
function makeMenuPainter() {
  const canvas = element("menus");
  /** Each has a whole image and then patches to it, to be sent again if the graphics card is lost. */
  const textures = new Map();
  /** It is made when first needed, so that a game's first frame does not wait for it. */
  let gl, points, lastMeshes;

  function prepare() {
    const program = gl.createProgram();
    for (const [kind, source] of [[gl.VERTEX_SHADER, VERTEX_SHADER], [gl.FRAGMENT_SHADER, FRAGMENT_SHADER]]) {
      const shader = gl.createShader(kind);
      gl.shaderSource(shader, source);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
    }
    gl.linkProgram(program);
    gl.useProgram(program);
    points = gl.getUniformLocation(program, "points");
    for (const kind of [gl.ARRAY_BUFFER, gl.ELEMENT_ARRAY_BUFFER]) gl.bindBuffer(kind, gl.createBuffer());
    [[2, gl.FLOAT, 0], [2, gl.FLOAT, 8], [4, gl.UNSIGNED_BYTE, 16]].forEach(([count, kind, offset], index) => {
      gl.enableVertexAttribArray(index);
      gl.vertexAttribPointer(index, count, kind, kind === gl.UNSIGNED_BYTE, VERTEX_BYTES, offset);
    });
    gl.enable(gl.BLEND);
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
    gl.enable(gl.SCISSOR_TEST);
    textures.forEach(texture => Object.assign(texture, {onCard: null, sent: 0}));
  }

  function bind(texture) {
    gl.bindTexture(gl.TEXTURE_2D, texture.onCard ??= gl.createTexture());
    for (const change of texture.changes.slice(texture.sent)) {
      const [, isWhole, x, y, width, height, blendsNear, blendsFar, repeats] = numbersIn(change, 0, 9), pixels = change.subarray(36);
      const set = (name, value) => gl.texParameteri(gl.TEXTURE_2D, name, value);
      set(gl.TEXTURE_MAG_FILTER, blendsNear ? gl.LINEAR : gl.NEAREST);
      set(gl.TEXTURE_MIN_FILTER, blendsFar ? gl.LINEAR : gl.NEAREST);
      for (const side of [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T]) set(side, repeats ? gl.REPEAT : gl.CLAMP_TO_EDGE);
      if (isWhole) gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, width, height, 0, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
      else gl.texSubImage2D(gl.TEXTURE_2D, 0, x, y, width, height, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
    }
    texture.sent = texture.changes.length;
  }

  function paint(meshes) {
    const [width, height, pixelsToPoint] = numbersIn(meshes, 0, 3, Float32Array);
    lastMeshes = meshes;
    canvas.hidden = meshes.length === 12;
    if (canvas.hidden) return;
    if (gl === undefined) {
      gl = canvas.getContext("webgl2", {antialias: false, depth: false});
      document.body.classList.toggle("plain", !gl);
      if (gl) prepare();
    }
    if (!gl || gl.isContextLost()) return;
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, {width, height});
    Object.assign(canvas.style, {width: cssPixels(width), height: cssPixels(height)});
    gl.viewport(0, 0, width, height);
    gl.scissor(0, 0, width, height);
    gl.clear(gl.COLOR_BUFFER_BIT);
    gl.uniform2f(points, width / pixelsToPoint, height / pixelsToPoint);
    for (let at = 12; at < meshes.length;) {
      const [texture, left, top, right, bottom, vertices, indices] = numbersIn(meshes, at, 7);
      gl.bufferData(gl.ARRAY_BUFFER, meshes.subarray(at += 28, at += vertices * VERTEX_BYTES), gl.STREAM_DRAW);
      gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, meshes.subarray(at, at += indices * 4), gl.STREAM_DRAW);
      if (!textures.has(texture) || right <= left || bottom <= top) continue;
      bind(textures.get(texture));
      gl.scissor(left, height - bottom, right - left, bottom - top);
      gl.drawElements(gl.TRIANGLES, indices, gl.UNSIGNED_INT, 0);
    }
  }

  function free(number) {
    gl?.deleteTexture(textures.get(number)?.onCard ?? null);
    textures.delete(number);
  }

  function change(bytes) {
    const [number, isWhole] = numbersIn(bytes, 0, 2);
    if (isWhole) {
      free(number);
      textures.set(number, {changes: [], onCard: null, sent: 0});
    }
    textures.get(number)?.changes.push(bytes.slice());
  }

  canvas.addEventListener("webglcontextlost", event => event.preventDefault());
  canvas.addEventListener("webglcontextrestored", () => {
    prepare();
    paint(lastMeshes);
  });
  return {
    menus: device(bytes => paint(bytes.slice())),
    texture: device(change),
    freed: device(bytes => numbersIn(bytes, 0, bytes.length / 4).forEach(free)),
  };
}
