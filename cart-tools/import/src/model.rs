//! Reads a Wavefront OBJ model, with its materials, as data: a list of parts, each ready for `$screen.mesh`.

use crate::text_of;
use sandpit_import_art::{Job, asset_name, resolve};
use sandpit_report::{Diagnostic, Place};
use serde::Serialize;
use std::collections::HashMap;

/// Cutting a face into triangles takes time that grows with the square of this.
const MAX_FACE_CORNERS: usize = 1024;
const MAX_PARTS: usize = 4096;
const MAX_LIBRARIES: usize = 64;
/// Each part repeats its names.
const MAX_NAME_BYTES: usize = 1024;

#[derive(Default, Serialize)]
struct Part {
    object: String,
    material: String,
    #[serde(flatten)]
    finish: Material,
    shape: Shape,
    #[serde(skip)]
    indices: HashMap<Corner, u32>,
}

#[derive(Clone, Default, Serialize)]
struct Material {
    color: Option<String>,
    /// The name of an image asset.
    image: Option<String>,
}

#[derive(Default, Serialize)]
struct Shape {
    points: Vec<f32>,
    triangles: Vec<u32>,
    #[serde(skip_serializing_if = "are_all_zero")]
    uvs: Vec<f32>,
    #[serde(skip_serializing_if = "are_all_zero")]
    normals: Vec<f32>,
    #[serde(skip_serializing_if = "are_all_white")]
    colors: Vec<String>,
}

fn are_all_zero(numbers: &[f32]) -> bool {
    numbers.iter().all(|&number| number == 0.0)
}

fn are_all_white(colors: &[String]) -> bool {
    colors.iter().all(|color| color == "#ffffff")
}

/// A face's corner, as places in the file's lists.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Corner {
    point: usize,
    uv: Option<usize>,
    normal: Option<usize>,
}

#[derive(Default)]
struct Reader<'a> {
    /// Each with its colour.
    points: Vec<([f32; 3], [f32; 3])>,
    uvs: Vec<[f32; 2]>,
    normals: Vec<[f32; 3]>,
    libraries: Vec<String>,
    object: &'a str,
    material: &'a str,
    parts: Vec<Part>,
    part_indices: HashMap<(&'a str, &'a str), usize>,
}

/// The data asset that the model gives.
pub fn import(job: &mut Job, bytes: &[u8]) -> Result<Vec<u8>, Diagnostic> {
    let path = job.path;
    let mut reader = Reader::default();
    each_statement(path, text_of(path, bytes)?, |keyword, rest| reader.read(keyword, rest))?;
    let Reader { mut parts, libraries, .. } = reader;
    if parts.is_empty() {
        return Err(Diagnostic::error("this model has no faces").in_file(path));
    }

    // People often keep a model and throw its materials away, so a library that is not there leaves it white.
    let mut materials = HashMap::new();
    for library in &libraries {
        match job.locate_near(path, library).and_then(|library| Ok((library, job.read(library)?))) {
            Ok((library, bytes)) => read_materials(library, text_of(library, &bytes)?, &mut materials)?,
            Err(cause) => job.mention(format!("some of its materials are white: {cause}")),
        }
    }
    for part in &mut parts {
        let Some(Described { color, image, library }) = materials.get(&part.material) else { continue };
        let Some(image) = image else {
            part.finish.color = color.clone();
            continue;
        };
        // An image that is not there may be one that the game has, or gets from a mod.
        let place = job.locate_near(library, image).map(String::from).or_else(|_| resolve(library, image));
        let place = place.or_else(|_| resolve(library, sandpit_import_art::file_name(image)));
        part.finish.image = place.ok().map(|place| asset_name(&place));
    }
    serde_json::to_vec(&parts).map_err(|error| Diagnostic::error(error.to_string()).in_file(path))
}

/// Hands each line's first word and the rest of it to `read`, and places its complaint.
fn each_statement<'a>(
    path: &str,
    text: &'a str,
    mut read: impl FnMut(&'a str, &'a str) -> Result<(), String>,
) -> Result<(), Diagnostic> {
    let mut start = 0;
    for line in text.split_inclusive(['\r', '\n']) {
        let (keyword, rest) = line.trim().split_once(char::is_whitespace).unwrap_or((line.trim(), ""));
        let place = || Place::new(path, text, start..start + line.trim_end().len());
        read(keyword, rest.trim()).map_err(|cause| Diagnostic::error(cause).at(place()))?;
        start += line.len();
    }
    Ok(())
}

fn words(rest: &str) -> impl Iterator<Item = &str> {
    rest.split_whitespace().take_while(|word| !word.starts_with('#'))
}

fn numbers(rest: &str, least: usize) -> Result<Vec<f32>, String> {
    let number =
        |word: &str| word.parse().ok().filter(|it: &f32| it.is_finite()).ok_or(format!("`{word:.40}` is not a number"));
    let numbers: Vec<f32> = words(rest).take(8).map(number).collect::<Result<_, _>>()?;
    if numbers.len() < least {
        return Err(format!("this line needs {least} numbers, and has {}", numbers.len()));
    }
    Ok(numbers)
}

fn name(rest: &str) -> Result<&str, String> {
    if rest.len() > MAX_NAME_BYTES {
        Err(format!("a name cannot be longer than {MAX_NAME_BYTES} bytes"))
    } else {
        Ok(rest)
    }
}

fn hexadecimal(color: [f32; 3]) -> String {
    let [red, green, blue] = color.map(|share| (share * 255.0 + 0.5) as u8);
    format!("#{red:02x}{green:02x}{blue:02x}")
}

/// A place in a list. The file counts from 1, or backwards from the last so far.
fn index(word: &str, count: usize, what: &str) -> Result<usize, String> {
    let number: i64 = word.parse().map_err(|_| format!("`{word:.40}` is not the number of a {what}"))?;
    let index = if number < 0 { number + count as i64 } else { number - 1 };
    let index = usize::try_from(index).ok().filter(|&index| index < count);
    index.ok_or_else(|| format!("this face uses {what} {number}, and {count} come before it"))
}

impl<'a> Reader<'a> {
    fn read(&mut self, keyword: &str, rest: &'a str) -> Result<(), String> {
        match keyword {
            "v" => {
                let numbers = numbers(rest, 3)?;
                let color = numbers[3..].first_chunk().copied().unwrap_or([1.0; 3]);
                self.points.push(([numbers[0], numbers[1], numbers[2]], color));
            }
            "vt" => {
                // The file measures up from the bottom of an image, and the console down from the top.
                let numbers = numbers(rest, 1)?;
                self.uvs.push([numbers[0], 1.0 - numbers.get(1).unwrap_or(&0.0)]);
            }
            "vn" => self.normals.push(numbers(rest, 3).map(|numbers| [numbers[0], numbers[1], numbers[2]])?),
            "f" => self.face(rest)?,
            "o" | "g" => self.object = name(rest)?,
            "usemtl" => self.material = name(rest)?,
            "mtllib" if self.libraries.iter().any(|known| known == rest) => {}
            "mtllib" if self.libraries.len() == MAX_LIBRARIES => {
                return Err(format!("a model can name at most {MAX_LIBRARIES} files of materials"));
            }
            "mtllib" => self.libraries.push(name(rest)?.into()),
            _ => {}
        }
        Ok(())
    }

    fn corner(&self, word: &str) -> Result<Corner, String> {
        let mut numbers = word.split('/');
        let point = index(numbers.next().unwrap_or_default(), self.points.len(), "point")?;
        let mut optional = |count, what| numbers.next().filter(|it| !it.is_empty()).map(|it| index(it, count, what));
        let uv = optional(self.uvs.len(), "texture coordinate").transpose()?;
        Ok(Corner { point, uv, normal: optional(self.normals.len(), "normal").transpose()? })
    }

    fn face(&mut self, rest: &str) -> Result<(), String> {
        let corners = words(rest).take(MAX_FACE_CORNERS + 1).map(|word| self.corner(word));
        let corners: Vec<Corner> = corners.collect::<Result<_, _>>()?;
        if !(3..=MAX_FACE_CORNERS).contains(&corners.len()) {
            return Err(format!("a face has from 3 to {MAX_FACE_CORNERS} corners"));
        }
        let at = *self.part_indices.entry((self.object, self.material)).or_insert(self.parts.len());
        if at == MAX_PARTS {
            return Err(format!("a model can have at most {MAX_PARTS} pairs of an object and a material"));
        } else if at == self.parts.len() {
            self.parts.push(Part { object: self.object.into(), material: self.material.into(), ..Part::default() });
        }
        let Part { shape, indices, .. } = &mut self.parts[at];
        let outline: Vec<_> = corners.iter().map(|corner| self.points[corner.point].0.map(f64::from)).collect();
        for corner in triangles(&outline).into_iter().map(|at| corners[at]) {
            let next = indices.len() as u32;
            shape.triangles.push(*indices.entry(corner).or_insert_with(|| {
                let (position, color) = self.points[corner.point];
                shape.points.extend(position);
                shape.colors.push(hexadecimal(color));
                shape.uvs.extend(corner.uv.map_or([0.0; 2], |at| self.uvs[at]));
                shape.normals.extend(corner.normal.map_or([0.0; 3], |at| self.normals[at]));
                next
            }));
        }
        Ok(())
    }
}

/// Cuts a face, which may be concave, into triangles that face the same way: three of its corners for each.
fn triangles(outline: &[[f64; 3]]) -> Vec<usize> {
    if outline.len() == 3 {
        return vec![0, 1, 2];
    }
    let mut flat = Vec::new();
    let mut corners = Vec::new();
    if earcut::utils3d::project3d_to_2d(outline, outline.len(), &mut flat) {
        earcut::Earcut::new().earcut(flat, &[], &mut corners);
    }
    corners
}

/// A material as its library has it.
struct Described {
    color: Option<String>,
    image: Option<String>,
    library: String,
}

fn read_materials(path: &str, text: &str, materials: &mut HashMap<String, Described>) -> Result<(), Diagnostic> {
    // The format does not say, but Blender writes amounts of light, where other tools write what the screen shows.
    let is_linear = text.starts_with("# Blender");
    let mut present = "";
    each_statement(path, text, |keyword, rest| {
        let is_full = materials.len() == MAX_PARTS;
        match (keyword, materials.get_mut(present)) {
            ("newmtl", _) if is_full => {
                return Err(format!("a model can have at most {MAX_PARTS} materials"));
            }
            ("newmtl", _) => {
                present = name(rest)?;
                materials.insert(present.into(), Described { color: None, image: None, library: path.into() });
            }
            ("Kd", Some(material)) => {
                let numbers = numbers(rest, 1)?;
                let color = numbers.first_chunk().copied().unwrap_or([numbers[0]; 3]);
                material.color = Some(hexadecimal(if is_linear { color.map(as_shown) } else { color }));
            }
            ("map_Kd", Some(material)) => {
                // Options such as `-s 1 1 1` come before the name.
                let file = if rest.starts_with('-') { words(rest).last().unwrap_or(rest) } else { rest };
                material.image = Some(name(file)?.into());
            }
            _ => {}
        }
        Ok(())
    })
}

/// The sRGB curve.
fn as_shown(light: f32) -> f32 {
    if light <= 0.0031308 { light * 12.92 } else { 1.055 * libm::powf(light, 1.0 / 2.4) - 0.055 }
}
