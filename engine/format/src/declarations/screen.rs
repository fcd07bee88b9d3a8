//! `$screen`, images, maps and fonts. The examples are also the pictures in `docs/drawing.md`.

#[macro_export]
macro_rules! screen_calls {
    ($with:ident) => {
        $with! {
            /// The width of the screen, in pixels.
            /// ```
            /// print($screen.width)   // → 320
            /// ```
            property "$screen.width" = surface::width(this: Handle), cost 1, effect Elsewhere;
            /// The height of the screen, in pixels.
            /// ```
            /// print($screen.height)   // → 180
            /// ```
            property "$screen.height" = surface::height(this: Handle), cost 1, effect Elsewhere;

            /// Sets every pixel inside the clip, and forgets its depth. With no colour, the screen goes black and a canvas clear.
            /// ```
            /// $screen.clear("#2b5cc0")
            /// ```
            method "$screen|canvas.clear" = shapes::clear(this: Surface, color: Option<Color>), cost 8, effect Elsewhere;
            /// Paints one pixel.
            /// ```
            /// for (var i = 0; i < 200; i++) $screen.pixel(i * 37 % 96, i * i % 53, 8 + i % 8)
            /// ```
            method "$screen|canvas.pixel" = shapes::pixel(this: Surface, x: Number, y: Number, color: Color), cost 4, effect Elsewhere;
            /// The colour of a pixel, as `rgb` would give it, or null outside.
            /// ```
            /// $screen.pixel(3, 4, "#ff8000")
            /// print($screen.read(3, 4) == $screen.rgb(255, 128, 0))   // → true
            /// ```
            method "$screen|canvas.read" = shapes::read(this: Seen, x: Number, y: Number), cost 4, effect Elsewhere;
            /// Draws a line, both ends included.
            /// ```
            /// for (var i = 0; i <= 8; i++) $screen.line(4, 4 + i * 5, 4 + i * 11, 49, 8 + i % 7)
            /// ```
            method "$screen|canvas.line" = shapes::line(this: Surface, x0: Number, y0: Number, x1: Number, y1: Number, color: Color), cost 16, effect Elsewhere;
            /// Fills a rectangle, from its top left corner.
            /// ```
            /// $screen.rect(12, 8, 48, 28, 12)
            /// $screen.rect(36, 18, 48, 28, "#ffd54aa0")
            /// ```
            method "$screen|canvas.rect" = shapes::rect(this: Surface, x: Number, y: Number, width: Number, height: Number, color: Color), cost 12, effect Elsewhere;
            /// Draws the outermost pixels of a rectangle.
            /// ```
            /// for (var i = 0; i < 5; i++) $screen.rect_outline(8 + i * 4, 6 + i * 4, 80 - i * 8, 42 - i * 8, 8 + i)
            /// ```
            method "$screen|canvas.rect_outline" = shapes::rect_outline(this: Surface, x: Number, y: Number, width: Number, height: Number, color: Color), cost 12, effect Elsewhere;
            /// Fills a circle about a centre. It is `2 * radius + 1` pixels across.
            /// ```
            /// $screen.circle(48, 27, 20, 19)
            /// $screen.circle(57, 21, 17, 1)
            /// ```
            method "$screen|canvas.circle" = shapes::circle(this: Surface, x: Number, y: Number, radius: Number, color: Color), cost 16, effect Elsewhere;
            /// Draws the outermost pixels of a circle.
            /// ```
            /// for (var i = 1; i < 6; i++) $screen.circle_outline(48, 27, i * 5 - 2, 7 + i)
            /// ```
            method "$screen|canvas.circle_outline" = shapes::circle_outline(this: Surface, x: Number, y: Number, radius: Number, color: Color), cost 16, effect Elsewhere;
            /// Fills an ellipse about a centre.
            /// ```
            /// $screen.ellipse(48, 27, 38, 16, 7)
            /// $screen.ellipse(48, 27, 7, 14, 22)
            /// ```
            method "$screen|canvas.ellipse" = shapes::ellipse(this: Surface, x: Number, y: Number, radius_x: Number, radius_y: Number, color: Color), cost 16, effect Elsewhere;
            /// Draws the outermost pixels of an ellipse.
            /// ```
            /// for (var i = 1; i < 5; i++) $screen.ellipse_outline(48, 27, i * 11, i * 5, 27)
            /// ```
            method "$screen|canvas.ellipse_outline" = shapes::ellipse_outline(this: Surface, x: Number, y: Number, radius_x: Number, radius_y: Number, color: Color), cost 16, effect Elsewhere;
            /// Fills a triangle, edges included.
            /// ```
            /// $screen.triangle(30, 48, 62, 14, 92, 48, 3)
            /// $screen.triangle(4, 48, 36, 5, 68, 48, 4)
            /// ```
            method "$screen|canvas.triangle" = shapes::triangle(this: Surface, x0: Number, y0: Number, x1: Number, y1: Number, x2: Number, y2: Number, color: Color), cost 40, effect Elsewhere;
            /// Draws the three edges of a triangle.
            /// ```
            /// $screen.triangle_outline(10, 44, 40, 6, 86, 34, 14)
            /// ```
            method "$screen|canvas.triangle_outline" = shapes::triangle_outline(this: Surface, x0: Number, y0: Number, x1: Number, y1: Number, x2: Number, y2: Number, color: Color), cost 40, effect Elsewhere;
            /// Paints the whole region of one colour that surrounds a pixel.
            /// ```
            /// $screen.circle_outline(36, 27, 21, 7)
            /// $screen.circle_outline(60, 27, 21, 7)
            /// $screen.flood(48, 27, 9)
            /// ```
            method "$screen|canvas.flood" = shapes::flood(this: Surface, x: Number, y: Number, color: Color), cost 100, effect Elsewhere;
            /// Moves all that has been drawn inside the clip towards a colour, by an amount from 0 to 1.
            /// ```
            /// for (var i = 0; i < 6; i++) {
            ///   $screen.fade(1, 0.3)
            ///   $screen.sprite($assets.image("hero"), 2 + i * 14, 16)
            /// }
            /// ```
            method "$screen|canvas.fade" = shapes::fade(this: Surface, color: Color, amount: Number), cost 12, effect Elsewhere;

            /// Draws an image with its top left corner at a place. The options are `frame`, `from: [x, y, width, height]`,
            /// `flip_x`, `flip_y`, `scale` (a number or `[x, y]`), `angle`, `anchor`, `tint`, `alpha` and `silhouette`.
            /// It turns about its middle. An `anchor`, such as `[0.5, 1]` for the feet, is placed and turned about instead.
            /// ```
            /// def hero = $assets.image("hero")
            /// $screen.sprite(hero, 2, 4)
            /// $screen.sprite(hero, 26, 4, {tint: 12})
            /// $screen.sprite(hero, 2, 28, {flip_y: true, alpha: 0.5})
            /// $screen.sprite(hero, 26, 28, {silhouette: 8})
            /// $screen.sprite(hero, 72, 27, {scale: 2, angle: 0.4, anchor: [0.5, 0.5]})
            /// ```
            method "$screen|canvas.sprite" = sprites::sprite(this: Surface, image: Drawn, x: Number, y: Number, options: Option<Options>), cost 12, effect Elsewhere;
            /// Stretches a triangle of an image over a triangle of the screen. Each is `[x0, y0, x1, y1, x2, y2]`, in pixels.
            /// The image repeats. The options are `frame`, `from`, `tint`, `alpha` and `silhouette`.
            /// ```
            /// def hero = $assets.image("hero")
            /// $screen.textured_triangle(hero, [4, 2, 92, 10, 30, 52], [0, 0, 84, 0, 21, 42])
            /// ```
            method "$screen|canvas.textured_triangle" = sprites::textured_triangle(this: Surface, image: Drawn, corners: Corners, texels: Corners, options: Option<Options>), cost 80, effect Elsewhere;
            /// Draws a line in the colours that lie along a line of an image. Each is `[x0, y0, x1, y1]`, in pixels. The options
            /// are `frame`, `from`, `tint`, `alpha`, `silhouette`, and `repeat`, which is true unless given.
            /// ```
            /// def hero = $assets.image("hero")
            /// for (var y = 8; y < 54; y++) {
            ///   def distance = 2400 / (y + 6)
            ///   $screen.textured_line(hero, [0, y, 95, y], [10 - distance / 2, -distance, 10 + distance / 2, -distance])
            /// }
            /// ```
            method "$screen|canvas.textured_line" = sprites::textured_line(this: Surface, image: Drawn, ends: Ends, texels: Ends, options: Option<Options>), cost 50, effect Elsewhere;
            /// Draws a mesh, with depth and perspective. The matrix is sixteen numbers, row by row; `kit/3d` makes them. The
            /// options are `image` (with `frame` and `from`), `tint`, `alpha`, `silhouette`, `light`, `ambient`, `fog`, `cull`
            /// and `depth`.
            /// ```
            /// def card = $screen.mesh({
            ///   points: [-1, -1, 0, -1, 1, 0, 1, 1, 0, 1, -1, 0], uvs: [0, 0, 0, 1, 2, 1, 2, 0], triangles: [0, 1, 2, 0, 2, 3],
            /// })
            /// $screen.triangles(card, [150, 0, 0, 160, 27, 44, 0, 81, 0, 0, 0, 1, 1, 0, 0, 3], {image: $assets.image("hero")})
            /// ```
            method "$screen|canvas.triangles" = meshes::triangles(this: Surface, mesh: Mesh, matrix: Matrix, options: Option<Options>), cost 120, effect Elsewhere;
            /// Forgets the depth of every pixel inside the clip, so that the next mesh is drawn over all that is there.
            /// ```
            /// def sail = $screen.mesh({points: [0, 0, 0, 0, 40, 0, 50, 20, 0]})
            /// $screen.triangles(sail, [1, 0, 0, 12, 0, 1, 0, 4, 0, 0, 0, 1, 0, 0, 0, 1], {tint: 12})
            /// $screen.clear_depth()
            /// $screen.triangles(sail, [1, 0, 0, 36, 0, 1, 0, 10, 0, 0, 0, 0, 0, 0, 0, 1], {tint: 10})
            /// ```
            method "$screen|canvas.clear_depth" = meshes::clear_depth(this: Surface), cost 8, effect Elsewhere;
            /// Draws a map's visible layers. The options are `layer` (a name or an index, drawn even if hidden), `time` (the
            /// seconds that animated tiles show; the game's own unless given), `tint`, `alpha` and `objects`. A tile object
            /// with a name or a class is left for the game to draw, unless its layer is asked for or `objects` is true. With
            /// `objects` false, none is drawn.
            /// ```
            /// $screen.tiles($assets.map("level"), 0, 0)
            /// ```
            method "$screen|canvas.tiles" = maps::tiles(this: Surface, map: Tilemap, x: Number, y: Number, options: Option<Options>), cost 40, effect Elsewhere;
            /// Draws a text or a number, with the top of its first line at `y`. The options are `font`, `align` (`"left"`,
            /// `"center"` or `"right"` of `x`), `wrap` (a width), `spacing` (pixels added between lines), `scale` (whole), and
            /// the colours `shadow` and `outline`.
            /// ```
            /// $screen.text("Olé!", 48, 1, 10, {align: "center", scale: 2, outline: 17})
            /// $screen.text("Long lines wrap between words.", 48, 27, 7, {align: "center", wrap: 90})
            /// ```
            method "$screen|canvas.text" = text::text(this: Surface, text: Words, x: Number, y: Number, color: Option<Color>, options: Option<Options>), cost 20, effect Elsewhere;
            /// The `{width, height}` that `text` would take up, given the same options.
            /// ```
            /// def size = $screen.measure("A snug fit")
            /// $screen.rect(20, 20, size.width + 7, size.height + 2, 25)
            /// $screen.text("A snug fit", 24, 21, 7)
            /// ```
            method "$screen|canvas.measure" = text::measure(this: Seen, text: Words, options: Option<Options>), cost 30, effect Elsewhere;
            /// The lines that `text` would draw, given the same options, without the spaces at which they broke.
            /// ```
            /// print($screen.lines("A well-kept secret", {wrap: 40}))   // → ["A well-","kept","secret"]
            /// ```
            method "$screen|canvas.lines" = text::lines(this: Seen, text: Words, options: Option<Options>), cost 40, effect Elsewhere;

            /// A new canvas with the pixels of a rectangle, or of everything. The camera and clip play no part.
            /// ```
            /// $screen.sprite($assets.image("hero"), 4, 16)
            /// $screen.sprite($screen.copy(4, 16, 21, 12), 30, 9, {scale: 3})
            /// ```
            method "$screen|canvas|image.copy" = pixels::copy(this: Drawn, x: Option<Number>, y: Option<Number>, width: Option<Number>, height: Option<Number>), cost 120, effect Elsewhere;
            /// A new blob with the pixels of a rectangle, or of everything: rows from the top, and for each pixel a byte each of
            /// red, green, blue and alpha. The camera and clip play no part.
            /// ```
            /// $screen.pixel(1, 0, "#ff8000")
            /// print($screen.read_pixels(1, 0, 1, 1).bytes())   // → [255,128,0,255]
            /// ```
            method "$screen|canvas|image.read_pixels" = pixels::read_pixels(this: Drawn, x: Option<Number>, y: Option<Number>, width: Option<Number>, height: Option<Number>), cost 40, effect Elsewhere;
            /// Stores such a blob's pixels, with their top left at `x` and `y`, whatever the drawing state. Its rows are as wide as
            /// the screen or canvas unless `width` is given.
            /// ```
            /// $screen.sprite($assets.image("hero"), 27, 6, {scale: 2})
            /// def pixels = $screen.read_pixels()
            /// for (var at = 0; at < length(pixels) / 2; at += 4) pixels.write_u32(at, pixels.read_u32(at) ^ 0xffffff)
            /// $screen.write_pixels(pixels)
            /// ```
            method "$screen|canvas.write_pixels" = pixels::write_pixels(this: Surface, pixels: Blob, x: Option<Number>, y: Option<Number>, width: Option<Whole>), cost 20, effect Elsewhere;

            /// Sets the position that is subtracted from all coordinates. With no arguments it goes back to 0, 0.
            /// ```
            /// $screen.camera(1000, 500)
            /// $screen.circle(1048, 527, 12, 11)
            /// ```
            method "$screen|canvas.camera" = state::camera(this: Surface, x: Option<Number>, y: Option<Number>), cost 6, effect Elsewhere;
            /// Confines drawing to a rectangle, which the camera does not move. With no arguments it lifts the limit.
            /// ```
            /// $screen.clip(28, 10, 40, 34)
            /// $screen.circle(48, 27, 23, 9)
            /// ```
            method "$screen|canvas.clip" = state::clip(this: Surface, x: Option<Number>, y: Option<Number>, width: Option<Number>, height: Option<Number>), cost 6, effect Elsewhere;
            /// Lets through only a share of the pixels, from 0 to 1, or those of a pattern: up to eight rows, each a byte
            /// with a bit for each pixel. With no argument it lets through all.
            /// ```
            /// for (var i = 0; i < 8; i++) {
            ///   $screen.dither((i + 1) / 8)
            ///   $screen.rect(i * 12, 0, 12, 34, 13)
            /// }
            /// $screen.dither([0xcc, 0x66, 0x33, 0x99])
            /// $screen.rect(0, 38, 96, 16, 10)
            /// ```
            method "$screen|canvas.dither" = state::dither(this: Surface, share: Option<Value>), cost 40, effect Elsewhere;
            /// Sets how new pixels combine with old: `"normal"` (or no argument), `"add"`, `"subtract"`, `"multiply"`,
            /// `"screen"`, `"replace"` or `"erase"`.
            /// ```
            /// $screen.blend("add")
            /// $screen.circle(38, 21, 16, "#ff0000")
            /// $screen.circle(58, 21, 16, "#00ff00")
            /// $screen.circle(48, 35, 16, "#0000ff")
            /// ```
            method "$screen|canvas.blend" = state::blend(this: Surface, mode: Option<Text>), cost 8, effect Elsewhere;
            /// Draws one colour in place of another from now on, in shapes and images alike. Up to 32 swaps hold at once.
            /// With no arguments it undoes them all.
            /// ```
            /// def hero = $assets.image("hero")
            /// $screen.sprite(hero, 4, 6, {scale: 2})
            /// $screen.swap(19, 27)
            /// $screen.swap(15, 26)
            /// $screen.sprite(hero, 50, 6, {scale: 2})
            /// ```
            method "$screen|canvas.swap" = state::swap(this: Surface, from: Option<Color>, to: Option<Color>), cost 12, effect Elsewhere;
            /// Saves the camera, clip, dither, blend mode and swaps, and for the screen also the palette.
            /// ```
            /// $screen.push()
            /// $screen.dither(0.5)
            /// $screen.circle(28, 27, 16, 12)
            /// $screen.pop()
            /// $screen.circle(68, 27, 16, 12)
            /// ```
            method "$screen|canvas.push" = state::push(this: Surface), cost 20, effect Elsewhere;
            /// Brings back what the last `push` saved.
            /// ```
            /// $screen.push()
            /// $screen.camera(50, 50)
            /// $screen.pop()
            /// ```
            method "$screen|canvas.pop" = state::pop(this: Surface), cost 20, effect Elsewhere;

            /// A colour from its red, green, blue and alpha, each from 0 to 255. Equal colours are `==`.
            /// ```
            /// for (var x = 0; x < 96; x++) $screen.line(x, 0, x, 53, $screen.rgb(x * 2.6, 80, 255 - x * 2))
            /// ```
            method "$screen.rgb" = color::rgb(this: Handle, red: Number, green: Number, blue: Number, alpha: Option<Number>), cost 4, effect Elsewhere;
            /// The colour that lies an amount, from 0 to 1, of the way from one to another.
            /// ```
            /// for (var i = 0; i < 8; i++) $screen.rect(i * 12, 0, 12, 54, $screen.mix(28, 10, i / 7))
            /// ```
            method "$screen.mix" = color::mix(this: Handle, from: Color, to: Color, amount: Number), cost 10, effect Elsewhere;
            /// A colour's `{r, g, b, a}`, each from 0 to 255.
            /// ```
            /// print($screen.channels("#ff800040"))   // → {"r":255,"g":128,"b":0,"a":64}
            /// ```
            method "$screen.channels" = color::channels(this: Handle, color: Color), cost 40, effect Elsewhere;
            /// The colour of a palette index, from 0 to 255, after setting it if one is given. What is already drawn stays.
            /// ```
            /// for (var i = 0; i < 32; i++) {
            ///   $screen.rect(i % 8 * 12, 3 + floor(i / 8) * 12, 12, 12, $screen.palette(i))
            /// }
            /// ```
            method "$screen.palette" = color::palette(this: Handle, index: Whole, color: Option<Color>), cost 10, effect Elsewhere;
            /// A new, clear image that has the screen's drawing calls, and a camera, clip and so on of its own.
            /// ```
            /// def badge = $screen.canvas(16, 16)
            /// badge.circle(7, 7, 7, 10)
            /// badge.blend("erase")
            /// badge.circle(11, 5, 5, 7)
            /// for (var i = 0; i < 3; i++) $screen.sprite(badge, i * i * 8 + i * 8, 3, {scale: i + 1})
            /// ```
            method "$screen.canvas" = surface::canvas(this: Handle, width: Number, height: Number), cost 100, effect Elsewhere;
            /// A new, empty map of one layer, so many tiles wide and high. Its tiles are an image's frames, numbered from 1.
            /// ```
            /// def cave = $screen.tilemap($assets.image("tiles").grid(16, 16), 6, 3)
            /// for (var i = 0; i < 18; i++) cave.set(i % 6, i / 6, i % 4 == 0 ? 0 : 9 + i % 8)
            /// $screen.tiles(cave, 0, 3)
            /// ```
            method "$screen.tilemap" = made_maps::tilemap(this: Handle, tiles: Image, width: Whole, height: Whole), cost 600, effect Elsewhere;
            /// Makes a mesh for `triangles` from flat arrays. `points` has an x, y and z for each point, and `triangles` has three
            /// indices of points for each triangle; without it, each three points are one. A point may also have two `uvs`
            /// (shares of the image, from its top left), three `normals` and one of the `colors`.
            /// ```
            /// def prism = $screen.mesh({points: [48, 3, 0, 14, 50, 0, 82, 50, 0], colors: [8, 11, 12]})
            /// $screen.triangles(prism, [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1])
            /// ```
            method "$screen.mesh" = meshes::mesh(this: Handle, shape: Options), cost 100, effect Elsewhere;

            /// The width of one frame, in pixels.
            /// ```
            /// print($screen.canvas(40, 30).width)   // → 40
            /// ```
            property "image|canvas.width" = images::width(this: Image), cost 1, effect Elsewhere;
            /// The height of one frame, in pixels.
            /// ```
            /// print($screen.canvas(40, 30).height)   // → 30
            /// ```
            property "image|canvas.height" = images::height(this: Image), cost 1, effect Elsewhere;
            /// How many frames there are. A sprite's `frame` counts from 0, and wraps round.
            /// ```
            /// print($screen.canvas(64, 32).grid(16, 16).frames)   // → 8
            /// ```
            property "image|canvas.frames" = images::frames(this: Image), cost 1, effect Elsewhere;
            /// An animation's tags by name, each `{from, to, direction}` with both frames included, and `repeat` if it ends.
            /// ```
            /// for (def tag, name of $assets.image("hero").tags) print(name, tag.from, tag.to)
            /// ```
            property "image|canvas.tags" = images::tags(this: Image), cost 40, effect Elsewhere;
            /// The frame that shows some seconds into the looping animation, or into one of its tags. Frames last as long as
            /// their file says; those of a grid last a tenth of a second. A tag with a `repeat` then rests on its last frame.
            /// ```
            /// print($screen.canvas(64, 16).grid(16, 16).frame_at(0.25))   // → 2
            /// ```
            method "image|canvas.frame_at" = images::frame_at(this: Image, seconds: Number, tag: Option<Text>), cost 20, effect Elsewhere;
            /// Aseprite's slices by name, each `{x, y, width, height, frame}`, with any nine-patch `center`, `pivot` and
            /// `user_data`. One that changes from frame to frame has all its `keys` too. Each reading makes the record anew.
            /// ```
            /// for (def slice, name of $assets.image("hero").slices) print(name, slice.width)
            /// ```
            property "image.slices" = images::slices(this: Image), cost 40, effect Elsewhere;
            /// Aseprite's user data, each piece `{text, color, properties}`: that of the `sprite`, of `layers` and `tags` by
            /// name, and a list of `cels` with their `layer` and `frame`. Each reading makes the record anew.
            /// ```
            /// print($assets.image("hero").user_data.sprite.text)
            /// ```
            property "image.user_data" = images::user_data(this: Image), cost 40, effect Elsewhere;
            /// The number of each frame of a sprite sheet, by its name. Each reading makes the record anew.
            /// ```
            /// for (def frame, name of $assets.image("hero").names) print(name, frame)
            /// ```
            property "image.names" = images::names(this: Image), cost 40, effect Elsewhere;
            /// The same pixels as frames of this size, counted along each row and then down.
            /// ```
            /// def tiles = $assets.image("tiles").grid(16, 16)
            /// for (var i = 0; i < 8; i++) $screen.sprite(tiles, 8 + i % 4 * 21, 8 + floor(i / 4) * 21, {frame: 8 + i})
            /// ```
            method "image|canvas.grid" = images::grid(this: Image, width: Whole, height: Whole), cost 10, effect Elsewhere;
            /// A copy with some colours changed, given as pairs `[[from, to], …]` or as `{"#rrggbb": to}`.
            /// ```
            /// def hero = $assets.image("hero")
            /// $screen.sprite(hero.recolor([[19, 14], [15, 8]]), 4, 6, {scale: 2})
            /// $screen.sprite(hero.recolor({"#fff3a8": 23, "#ffcfa3": 11}), 50, 6, {scale: 2})
            /// ```
            method "image|canvas.recolor" = images::recolor(this: Image, changes: Value), cost 100, effect Elsewhere;
            /// The colour of a pixel of the first frame, as `$screen.rgb` would give it, or null outside.
            /// ```
            /// print($assets.image("hero").read(-1, 0))   // → null
            /// ```
            method "image.read" = images::read(this: Image, x: Number, y: Number), cost 6, effect Elsewhere;

            /// The height of a line of text, in pixels.
            /// ```
            /// def font = $assets.font("title")
            /// $screen.text("Second line", 0, font.height, 7, {font})
            /// ```
            property "font.height" = text::height(this: Font), cost 20, effect Elsewhere;
            /// A font that takes from another the characters that this one lacks. The console's font is always the last resort.
            /// ```
            /// def font = $assets.font("title").with_fallback($assets.font("block", 8))
            /// print($screen.measure("日本", {font}).width > 0)   // → true
            /// ```
            method "font.with_fallback" = text::with_fallback(this: Font, fallback: Font), cost 60, effect Elsewhere;

            /// The name of the level, or of a Tiled map's file. It is null for a map made by `$screen.tilemap`.
            /// ```
            /// print($assets.map("level").name)   // → level
            /// ```
            property "tilemap.name" = maps::name(this: Tilemap), cost 10, effect Elsewhere;
            /// The names of all the levels in the map's file, any of which `$assets.map` can be asked for.
            /// ```
            /// for (def name of $assets.map("level").levels) print($assets.map("level", name).width)
            /// ```
            property "tilemap.levels" = maps::levels(this: Tilemap), cost 20, effect Elsewhere;
            /// The width of the map, in tiles.
            /// ```
            /// def level = $assets.map("level")
            /// print(level.width * level.tile_width)
            /// ```
            property "tilemap.width" = maps::width(this: Tilemap), cost 3, effect Elsewhere;
            /// The height of the map, in tiles.
            /// ```
            /// def level = $assets.map("level")
            /// print(level.height * level.tile_height)
            /// ```
            property "tilemap.height" = maps::height(this: Tilemap), cost 3, effect Elsewhere;
            /// The width of a tile, in pixels.
            /// ```
            /// print(floor(100 / $assets.map("level").tile_width))
            /// ```
            property "tilemap.tile_width" = maps::tile_width(this: Tilemap), cost 3, effect Elsewhere;
            /// The height of a tile, in pixels.
            /// ```
            /// print(floor(100 / $assets.map("level").tile_height))
            /// ```
            property "tilemap.tile_height" = maps::tile_height(this: Tilemap), cost 3, effect Elsewhere;
            /// The layers from back to front, each `{name, type, visible, properties}`. A type is `"tiles"`, `"objects"`,
            /// `"image"` or `"values"` (an LDtk integer grid, which lists its `values`). One may also have a `class` and a `group`.
            /// ```
            /// for (def layer of $assets.map("level").layers) print(layer.name, layer.type)
            /// ```
            property "tilemap.layers" = maps::layers(this: Tilemap), cost 5, effect Elsewhere;
            /// The map's custom properties, or an LDtk level's fields with its `world_x` and `world_y`.
            /// ```
            /// print($assets.map("level").properties.title ?? "untitled")
            /// ```
            property "tilemap.properties" = maps::properties(this: Tilemap), cost 5, effect Elsewhere;
            /// What else the editor knows: `orientation` and the `background` colour; from Tiled `class`, `tilesets` and `groups`;
            /// from LDtk `id`, `world`, `depth` and `neighbours`.
            /// ```
            /// print($assets.map("level").info.orientation)   // → orthogonal
            /// ```
            property "tilemap.info" = maps::info(this: Tilemap), cost 5, effect Elsewhere;
            /// The objects of one layer, or of all: `{id, name, type, layer, x, y, width, height, angle, shape, visible,
            /// properties}`, placed by their top left corner in pixels, about which they turn. A shape may add `points`, `text`
            /// and its `style`, or a `tile` with its `flip_x` and `flip_y`, and the `image` and `from` to draw it with.
            /// ```
            /// for (def thing of $assets.map("level").objects()) print(thing.type, thing.x, thing.y)
            /// ```
            method "tilemap.objects" = maps::objects(this: Tilemap, layer: Option<Value>), cost 20, effect Elsewhere;
            /// The number of the tile in a cell: 0 if it is empty, and null outside the layer. The layer is a name or an
            /// index, and is the first one with cells unless given.
            /// ```
            /// print($assets.map("level").get(-1, 0))   // → null
            /// ```
            method "tilemap.get" = maps::get(this: Tilemap, column: Number, row: Number, layer: Option<Value>), cost 8, effect Elsewhere;
            /// How the tile in a cell is flipped, as `{x, y, diagonal, third}`, or null outside the layer. The diagonal flip comes
            /// first. On a hexagonal map it is a sixth of a turn instead, and `third` is a third of one.
            /// ```
            /// print($assets.map("level").flips(0, 0).x)   // → false
            /// ```
            method "tilemap.flips" = maps::flips(this: Tilemap, column: Number, row: Number, layer: Option<Value>), cost 40, effect Elsewhere;
            /// The middle of a cell, as `{x, y}` in pixels, on any kind of grid.
            /// ```
            /// print($assets.map("level").position(2, 1).x)
            /// ```
            method "tilemap.position" = maps::position(this: Tilemap, column: Number, row: Number), cost 30, effect Elsewhere;
            /// The `{column, row}` of the cell that a pixel lies in, on any kind of grid. It may be outside the map.
            /// ```
            /// print($assets.map("level").cell_at(-1, 0).column)   // → -1
            /// ```
            method "tilemap.cell_at" = maps::cell_at(this: Tilemap, x: Number, y: Number), cost 60, effect Elsewhere;
            /// Puts a tile in a cell, or empties it with 0. Outside the layer it does nothing.
            /// ```
            /// def level = $assets.map("level")
            /// level.set(0, 0, 2)
            /// print(level.get(0, 0))   // → 2
            /// ```
            method "tilemap.set" = maps::set(this: Tilemap, column: Number, row: Number, tile: Whole, layer: Option<Value>), cost 8, effect Elsewhere;
            /// The custom properties of a tile, with its class as `type` and its collision `shapes` as objects, or null if it has none.
            /// ```
            /// def level = $assets.map("level")
            /// print(level.tile_properties(level.get(0, 0)).solid ?? false)
            /// ```
            method "tilemap.tile_properties" = maps::tile_properties(this: Tilemap, tile: Option<Value>), cost 10, effect Elsewhere;
        }
    };
}
