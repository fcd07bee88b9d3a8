//! LDtk projects: every level, with its background, tiles, integer grids and entities.

mod document;
mod pictures;
mod tiles;

use crate::maps::{self, Details, MapBuilder, Object, Properties};
use crate::{Job, Result};
use document::{EntityDefinition, LayerDefinition};
use sandpit_raster::Color;
use sandpit_raster::map::{Grid, Layer, LayerKind, Level};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::rc::Rc;

const KNOWN_VERSION: [u32; 2] = [1, 5];

pub fn import(job: &mut Job, bytes: &[u8]) -> Result<Vec<u8>> {
    let project: document::Project = parse(bytes)?;
    maps::check_version(job, "LDtk", project.json_version.as_deref().unwrap_or_default(), KNOWN_VERSION);
    let path = job.path;
    let mut reader = Reader {
        builder: MapBuilder::new(job),
        tilesets: project.defs.tilesets.into_iter().map(|tileset| (tileset.uid, Rc::new(tileset))).collect(),
        layers: project.defs.layers.into_iter().map(|layer| (layer.uid, Rc::new(layer))).collect(),
        entities: project.defs.entities.into_iter().map(|entity| (entity.uid, Rc::new(entity))).collect(),
        used: BTreeMap::new(),
        pictures: pictures::Pictures::default(),
        names: HashMap::new(),
    };
    let mut levels: Vec<_> = project.levels.into_iter().map(|level| (None, level)).collect();
    for world in project.worlds {
        let name = world.identifier.map(Rc::<str>::from);
        levels.extend(world.levels.into_iter().map(|level| (name.clone(), level)));
    }
    reader.name_levels(&mut levels)?;
    for (world, mut level) in levels {
        let name = level.identifier.clone();
        if let (None, Some(reference)) = (&level.layer_instances, &level.external_rel_path) {
            let (_, whole, _) = reader.builder.neighbour(path, reference, parse)?;
            level = document::Level { identifier: name.clone(), ..whole };
        }
        let added = reader.level(level, world.as_deref(), project.default_grid_size.unwrap_or(16));
        added.map_err(|cause| format!("in the level \"{name}\": {cause}"))?;
    }
    let Reader { mut builder, pictures, .. } = reader;
    pictures.tilesets.into_iter().try_for_each(|tileset| builder.add_tileset(tileset))?;
    if builder.file.levels.is_empty() { Err("the project has no levels".into()) } else { Ok(builder.finish()) }
}

fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    let bytes = crate::without_byte_order_mark(bytes);
    serde_json::from_slice(bytes).map_err(|error| format!("it is not what LDtk saves: {error}"))
}

struct Reader<'j, 'a> {
    builder: MapBuilder<'j, 'a>,
    tilesets: BTreeMap<i64, Rc<document::Tileset>>,
    layers: BTreeMap<i64, Rc<LayerDefinition>>,
    entities: BTreeMap<i64, Rc<EntityDefinition>>,
    /// A project often has tilesets just for its editor's icons, so each is imported only once a layer needs it.
    used: BTreeMap<i64, usize>,
    pictures: pictures::Pictures,
    /// Each level's name, by its id and by its number.
    names: HashMap<String, String>,
}

impl Reader<'_, '_> {
    /// A level whose name an earlier world has taken is called `World/Level`.
    fn name_levels(&mut self, levels: &mut [(Option<Rc<str>>, document::Level)]) -> Result<()> {
        let mut taken = HashSet::new();
        for (world, level) in levels {
            if let Some(world) = world.as_ref().filter(|_| taken.contains(&level.identifier)) {
                self.builder.spend(world.len())?;
                level.identifier = format!("{world}/{}", level.identifier);
            }
            taken.insert(level.identifier.clone());
            self.names.extend([level.iid.clone(), level.uid.to_string()].map(|id| (id, level.identifier.clone())));
        }
        Ok(())
    }

    fn level(&mut self, mut source: document::Level, world: Option<&str>, default_grid: u32) -> Result<()> {
        let properties = fields(std::mem::take(&mut source.field_instances));
        let mut details = Details { properties, info: self.info(&source, world)?, ..Details::default() };
        details.properties.entry("world_x").or_insert(source.world_x.into());
        details.properties.entry("world_y").or_insert(source.world_y.into());
        let mut layers = Vec::new();
        // LDtk lists the front layer first.
        let sources = source.layer_instances.take().unwrap_or_default();
        layers.extend(self.backdrop(&source, sources.last().map_or("", |rearmost| &rearmost.name))?);
        for layer in sources.into_iter().rev() {
            self.layer(layer, &source, &mut layers, &mut details)?;
        }
        let of_kind = |kind| layers.iter().find(|layer| layer.kind == kind);
        let grid = of_kind(LayerKind::Values).or(of_kind(LayerKind::Tiles)).map_or(default_grid, |it| it.cell_width);
        maps::check_tile_size(grid, grid)?;
        let level = Level {
            name: source.identifier,
            width: source.px_wid.div_ceil(grid),
            height: source.px_hei.div_ceil(grid),
            tile_width: grid,
            tile_height: grid,
            grid: Grid::Square,
            layers,
            details: self.builder.json(&details)?,
        };
        self.builder.file.levels.push(level);
        Ok(())
    }

    fn info(&mut self, level: &document::Level, world: Option<&str>) -> Result<Value> {
        let mut neighbours = Vec::new();
        for neighbour in &level.neighbours {
            let id = neighbour.level_iid.clone().or(neighbour.level_uid.map(|uid| uid.to_string()));
            let name = id.and_then(|id| self.names.get(&id));
            self.builder.spend(name.map_or(0, String::len))?;
            neighbours.push(json!({"level": name, "direction": neighbour.dir}));
        }
        Ok(json!({
            "orientation": "orthogonal",
            "background": level.background.as_deref().and_then(Color::parse).map(maps::color_text),
            "id": level.iid,
            "world": world,
            "depth": level.world_depth,
            "neighbours": neighbours,
        }))
    }

    fn layer(
        &mut self,
        mut source: document::Layer,
        level: &document::Level,
        layers: &mut Vec<Layer>,
        details: &mut Details,
    ) -> Result<()> {
        let definition = self.layers.get(&source.layer_def_uid).cloned().unwrap_or_default();
        // A layer that is scaled shrinks towards the level's corner, and any other lines up in the level's middle.
        let is_scaled = definition.parallax_scaling != Some(false);
        let blank = Layer {
            index: details.layers.len() as u32,
            name: source.name.clone(),
            offset: [source.offset_x, source.offset_y],
            parallax: [definition.parallax_factor_x, definition.parallax_factor_y].map(|lag| 1.0 - lag as f32),
            parallax_origin: Some(
                [level.px_wid, level.px_hei].map(|side| if is_scaled { 0 } else { (side / 2) as i32 }),
            ),
            tint: Color::WHITE.faded(source.opacity.unwrap_or(1.0)).0,
            is_visible: source.visible != Some(false),
            ..maps::plain_layer()
        };
        let celled = Layer {
            columns: source.columns,
            rows: source.rows,
            cell_width: source.grid,
            cell_height: source.grid,
            ..blank.clone()
        };
        let kind = match source.kind.as_str() {
            "Entities" => "objects",
            "IntGrid" => "values",
            _ => "tiles",
        };
        let described = details.add_layer(&source.name, kind, blank.is_visible, Properties::new());
        if kind == "values" {
            described["values"] = self.meanings(&definition)?;
            layers.push(self.values(&source, celled.clone())?);
        }
        let has_tiles = !source.auto_layer_tiles.is_empty() || !source.grid_tiles.is_empty();
        let usual = definition.tileset_def_uid.or(definition.auto_tileset_def_uid).filter(|_| has_tiles);
        match source.tileset.or(usual).map(|uid| self.tileset(uid)).transpose()?.flatten() {
            Some(tileset) => {
                let scale = if is_scaled { (1.0 - definition.parallax_factor_x).max(0.01) } else { 1.0 };
                let style = tiles::Style { scale, pivot: [definition.tile_pivot_x, definition.tile_pivot_y] };
                let mask = Some([level.px_wid, level.px_hei].map(|side| libm::round(f64::from(side) * scale) as u32));
                layers.extend(self.stack(&source, &tileset, &style, &Layer { mask, ..celled })?);
            }
            None if has_tiles => self.builder.job.warn(format!(
                "the layer \"{}\" is not drawn: its tileset has no image file, as with the icons built into LDtk",
                source.name
            )),
            None => {}
        }
        let mut pictured = Layer { kind: LayerKind::Objects, ..blank };
        for entity in std::mem::take(&mut source.entity_instances) {
            details.objects.push(self.entity(entity, &mut pictured)?);
        }
        if !pictured.stamps.is_empty() {
            self.builder.allot(&mut pictured)?;
            layers.push(pictured);
        }
        Ok(())
    }

    /// What each number of an integer grid stands for.
    fn meanings(&mut self, definition: &LayerDefinition) -> Result<Value> {
        let groups: HashMap<_, _> =
            definition.int_grid_values_groups.iter().map(|it| (it["uid"].as_i64(), &it["identifier"])).collect();
        self.builder.spend(groups.len())?;
        let meaning = |(value, position): (&Value, u32)| {
            let number = value.get("value").cloned().unwrap_or(position.into());
            let group = groups.get(&value["groupUid"].as_i64());
            let meaning =
                json!({"value": number, "name": value["identifier"], "color": value["color"], "group": group});
            self.builder.json(&meaning).map(|_| meaning)
        };
        definition.int_grid_values.iter().zip(1..).map(meaning).collect()
    }

    fn values(&mut self, source: &document::Layer, mut layer: Layer) -> Result<Layer> {
        layer.kind = LayerKind::Values;
        let cells = self.builder.allot(&mut layer)?;
        for value in source.int_grid.iter().flatten() {
            if let Some(cell) = cells.get_mut(value.coord_id) {
                *cell = value.v.saturating_add(1).try_into().unwrap_or(0);
            }
        }
        cells.iter_mut().zip(&source.int_grid_csv).for_each(|(cell, value)| *cell = *value);
        Ok(layer)
    }

    fn entity(&mut self, entity: document::Entity, layer: &mut Layer) -> Result<Object> {
        let definition = self.entities.get(&entity.def_uid).cloned().unwrap_or_default();
        let size = [entity.width.unwrap_or(definition.width), entity.height.unwrap_or(definition.height)];
        let pivot = entity.pivot.unwrap_or([definition.pivot_x, definition.pivot_y]);
        let corner = [0, 1].map(|axis| entity.px[axis] - pivot[axis] * size[axis]);
        self.builder.spend(layer.name.len())?;
        let mut object = Object {
            id: entity.iid.into(),
            name: entity.kind.clone(),
            kind: entity.kind,
            layer: layer.name.clone(),
            x: corner[0] + f64::from(layer.offset[0]),
            y: corner[1] + f64::from(layer.offset[1]),
            width: size[0],
            height: size[1],
            shape: if definition.render_mode == "Ellipse" { "ellipse" } else { "rectangle" },
            visible: true,
            properties: fields(entity.field_instances),
            ..Object::default()
        };
        object.set("pivot", json!({"x": pivot[0], "y": pivot[1]}));
        object.set("tags", entity.tags);
        object.set("color", entity.color);
        if let Some(tile) = &entity.tile {
            self.picture_entity(&mut object, tile, &definition, pictures::Place { corner, size, pivot }, layer)?;
        }
        Ok(object)
    }
}

fn fields(fields: Vec<document::Field>) -> Properties {
    fields.into_iter().map(|field| (field.name, field.value)).collect()
}
