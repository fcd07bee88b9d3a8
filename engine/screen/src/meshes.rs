//! Meshes as values: making one from a program's arrays, and drawing it.

use crate::options::{self, Choice};
use crate::sprites::Look;
use crate::{Color, Drawn, Options, Surface};
use sandpit_raster as raster;
use sandpit_raster::mesh::{self, MeshLook, Vertex, unit};
use sandpit_vm::portable::Custody;
use sandpit_vm::{Array, Blob, Class, Cx, ErrorKind, FromValue, Handle, Opaque, Result, Value};

pub static MESH: Class = Class::new("mesh", "a mesh");

const PARTS: [&str; 5] = ["points", "triangles", "uvs", "normals", "colors"];
const OPTIONS: [&str; 11] =
    ["image", "frame", "from", "tint", "alpha", "silhouette", "light", "ambient", "fog", "cull", "depth"];

const STEPS_PER_NUMBER: usize = 4;
const STEPS_PER_COLOR: usize = 16;

/// Its blob holds the vertices and then the triangles.
#[derive(Clone, Copy)]
pub struct Mesh<'v> {
    bytes: Blob<'v>,
    vertex_count: usize,
}

impl<'v> FromValue<'v> for Mesh<'v> {
    const WANTED: &'static str = "a mesh";

    #[inline]
    fn from_value(_: &mut Cx<'v>, value: Value<'v>) -> Result<Option<Self>> {
        let Some(opaque) = value.as_opaque().filter(|opaque| opaque.is(&MESH)) else { return Ok(None) };
        Ok(opaque.inner().as_blob().map(|bytes| Mesh { bytes, vertex_count: opaque.words()[0] as usize }))
    }
}

/// For a mesh that comes from a state file.
pub fn check<'v>(cx: &mut Cx<'v>, mesh: Opaque<'v>, custody: &mut Custody) -> Option<()> {
    let blob = mesh.inner().as_blob()?;
    let count = u32::try_from(mesh.words()[0]).ok()?;
    custody.claim(mesh, blob, "a mesh")?;
    let corners = blob.bytes(cx).get((count as usize).checked_mul(size_of::<Vertex>())?..)?;
    let (triangles, rest) = corners.as_chunks::<{ size_of::<[u32; 3]>() }>();
    let mut indices = triangles.iter().flat_map(|triangle| bytemuck::pod_read_unaligned::<[u32; 3]>(triangle));
    if rest.is_empty() && indices.all(|index| index < count) { Some(()) } else { None }
}

pub struct Matrix([[f64; 4]; 4]);

impl<'v> FromValue<'v> for Matrix {
    const WANTED: &'static str = "an array of sixteen numbers";

    fn from_value(cx: &mut Cx<'v>, value: Value<'v>) -> Result<Option<Self>> {
        Ok(options::numbers::<16>(cx, value)?.map(|numbers| Matrix(bytemuck::cast(numbers))))
    }
}

/// One of the arrays that a mesh is made from.
#[derive(Clone, Copy)]
struct Part<'v> {
    name: &'v str,
    items: Array<'v>,
}

impl<'v> Part<'v> {
    fn of(cx: &mut Cx<'v>, given: Choice<'v>) -> Result<Part<'v>> {
        let items = options::array(cx, given.value)?.ok_or_else(|| given.needs(cx, "an array"))?;
        Ok(Part { name: given.name, items })
    }

    fn require_each(self, cx: &mut Cx<'v>, each: usize, points: usize) -> Result<()> {
        let Part { name, items } = self;
        if items.len() == each * points {
            return Ok(());
        }
        let message = format!("a mesh of {points} points needs {} `{name}`, not {}", each * points, items.len());
        Err(cx.raise(ErrorKind::Range, message))
    }

    /// How many threes there are.
    fn threes(self, cx: &mut Cx<'v>) -> Result<usize> {
        let Part { name, items } = self;
        if items.len().is_multiple_of(3) {
            return Ok(items.len() / 3);
        }
        let message = format!("a mesh's `{name}` is a flat array of numbers in threes, and this has {}", items.len());
        Err(cx.raise(ErrorKind::Range, message))
    }

    /// The item at an index, as `read` takes it.
    fn item<T>(self, cx: &mut Cx<'v>, at: usize, wanted: &str, read: impl FnOnce(Value<'v>) -> Option<T>) -> Result<T> {
        let item = self.items.get(at).unwrap_or(Value::NULL);
        read(item).ok_or_else(|| {
            let got = item.as_number().map_or(item.description().into(), |number| number.to_string());
            cx.raise(ErrorKind::Type, format!("a mesh's `{}[{at}]` must be {wanted}, not {got:.24}", self.name))
        })
    }

    fn numbers<const EACH: usize>(self, cx: &mut Cx<'v>, point: usize) -> Result<[f32; EACH]> {
        let mut numbers = [0.0; EACH];
        for (at, number) in (point * EACH..).zip(&mut numbers) {
            *number = self.item(cx, at, "a number", Value::as_number)? as f32;
        }
        Ok(numbers)
    }

    fn color(self, cx: &mut Cx<'v>, point: usize) -> Result<u32> {
        cx.charge(STEPS_PER_COLOR)?;
        let color = Color::from_value(cx, self.items.get(point).unwrap_or(Value::NULL))?;
        self.item(cx, point, "a colour", |_| color.map(|color| color.0.pixel()))
    }
}

pub fn mesh<'v>(cx: &mut Cx<'v>, _: Handle, shape: Options<'v>) -> Result<Opaque<'v>> {
    let mut parts = [None; PARTS.len()];
    for given in shape.given(cx)? {
        let at = PARTS.iter().position(|&name| name == given.name).ok_or_else(|| given.unknown(cx, "mesh", &PARTS))?;
        parts[at] = Some(Part::of(cx, given)?);
    }
    let [Some(points), triangles, uvs, normals, colors] = parts else {
        return Err(cx.raise(ErrorKind::Type, "a mesh needs `points`: an x, a y and a z for each, in one array"));
    };
    let count = points.threes(cx)?;
    for (part, each) in [(uvs, 2), (normals, 3), (colors, 1)] {
        part.map_or(Ok(()), |part| part.require_each(cx, each, count))?;
    }
    let corners = match triangles {
        Some(triangles) => 3 * triangles.threes(cx)?,
        None if count.is_multiple_of(3) => count,
        None => {
            let message = format!("a mesh with no `triangles` takes its points in threes, and this has {count}");
            return Err(cx.raise(ErrorKind::Range, message));
        }
    };
    let size = count.saturating_mul(size_of::<Vertex>()).saturating_add(corners * size_of::<u32>());
    cx.charge((size / size_of::<u32>()).saturating_mul(STEPS_PER_NUMBER))?;
    let blob = Blob::zeroed(cx, size)?;

    let mut filled = 0;
    let mut append = |cx: &mut Cx<'v>, bytes: &[u8]| {
        cx.blobs().get_mut(blob)[filled..][..bytes.len()].copy_from_slice(bytes);
        filled += bytes.len();
    };
    for point in 0..count {
        let vertex = Vertex {
            position: points.numbers(cx, point)?,
            normal: normals.map_or(Ok([0.0; 3]), |normals| normals.numbers(cx, point).map(unit))?,
            uv: uvs.map_or(Ok([0.0; 2]), |uvs| uvs.numbers(cx, point))?,
            color: colors.map_or(Ok(raster::Color::WHITE.0), |colors| colors.color(cx, point))?,
        };
        append(cx, bytemuck::bytes_of(&vertex));
    }
    let wanted = format!("the index of one of its {count} points, which count from 0");
    let index = |item: Value| u32::try_from(item.as_whole()?).ok().filter(|&index| (index as usize) < count);
    for corner in 0..corners {
        let index = triangles.map_or(Ok(corner as u32), |triangles| triangles.item(cx, corner, &wanted, index))?;
        append(cx, bytemuck::bytes_of(&index));
    }
    Ok(Opaque::new(cx, &MESH, [count as u64, 0], blob))
}

fn fog<'v>(cx: &mut Cx<'v>, option: Choice<'v>) -> Result<(raster::Color, [f64; 2])> {
    let mut color = raster::Color::BLACK;
    let mut start = 0.0;
    let mut end = None;
    for field in option.get::<Options>(cx)?.given(cx)? {
        match field.name {
            "color" => color = field.get::<Color>(cx)?.0,
            "from" => start = field.get(cx)?,
            "to" => end = Some(field.get(cx)?),
            _ => return Err(field.unknown(cx, "fog", &["color", "from", "to"])),
        }
    }
    let end = end.ok_or_else(|| cx.raise(ErrorKind::Type, "fog needs `to`, the distance at which it hides all"))?;
    Ok((color, [start, end]))
}

pub fn triangles<'v>(
    cx: &mut Cx<'v>,
    this: Surface<'v>,
    mesh: Mesh<'v>,
    Matrix(matrix): Matrix,
    options: Option<Options<'v>>,
) -> Result<()> {
    let mut settings = MeshLook::new(matrix);
    let mut image = None;
    let mut has_depth = true;
    let mut look = Look::read(cx, options, |cx, option| {
        match option.name {
            "image" => image = Some(option.get::<Drawn>(cx)?),
            "light" => settings.light = Some(option.numbers(cx, "[x, y, z], the direction of the light")?),
            "ambient" => settings.ambient = option.get(cx)?,
            "fog" => settings.fog = Some(fog(cx, option)?),
            "cull" => settings.culls = option.value.is_truthy(),
            "depth" => has_depth = option.value.is_truthy(),
            _ => return Err(option.unknown(cx, "triangles", &OPTIONS)),
        }
        Ok(())
    })?;
    let image = image.map(|image| image.apart_from(cx, this, &mut look.from)).transpose()?;
    if has_depth {
        this.make_depth(cx)?;
    }
    this.draw_deep(cx, |target, depth, sources| {
        let picture = match image {
            Some(image) => Some(look.picture(image, sources)?),
            None => None,
        };
        let words: &[u32] = bytemuck::try_cast_slice((sources.blob)(mesh.bytes)?).unwrap_or_default();
        let (vertices, triangles) = words.split_at(mesh.vertex_count * size_of::<Vertex>() / size_of::<u32>());
        let mesh = mesh::Mesh { vertices: bytemuck::cast_slice(vertices), triangles: bytemuck::cast_slice(triangles) };
        let depth = if has_depth { depth } else { &mut [] };
        target.mesh(&mesh, &MeshLook { picture, finish: look.finish, ..settings }, depth);
        Some(())
    })
}

pub fn clear_depth<'v>(cx: &mut Cx<'v>, this: Surface<'v>) -> Result<()> {
    this.draw_deep(cx, |target, depth, _| {
        target.clear_depth(depth);
        Some(())
    })
}
