//! Custom properties, with the defaults that a project gives to each class.

use super::{color, is_list_of_types, is_project, parse};
use crate::Result;
use crate::maps::{MapBuilder, Properties, color_text};
use serde_json::Value;
use std::collections::HashMap;

/// Tiled lets no class hold itself, but a file could say so.
const MAX_DEPTH: usize = 32;
/// About what the JSON of a property takes beside its name and any text.
const PROPERTY_BYTES: usize = 8;

/// The members of each class, by its name.
#[derive(Default)]
pub struct Classes(HashMap<String, Vec<Value>>);

impl Classes {
    /// Those of the project that a map lies in, and of the list of object types that came before projects.
    pub fn of_project(builder: &mut MapBuilder) -> Classes {
        let mut classes = HashMap::new();
        for path in [is_list_of_types, is_project].map(|is_wanted| builder.job.nearest(is_wanted)).into_iter().flatten()
        {
            match builder.job.read(path).and_then(|bytes| parse::<Value>(&bytes)) {
                Ok(project) => {
                    classes.extend(project["propertyTypes"].as_array().into_iter().flatten().filter_map(|class| {
                        Some((class["name"].as_str()?.to_owned(), class["members"].as_array()?.clone()))
                    }))
                }
                Err(cause) => builder.job.warn(format!("classes have no defaults, because of {path}: {cause}")),
            }
        }
        Classes(classes)
    }

    /// The defaults of a class, under each of these lists of properties in turn.
    pub fn properties(&self, builder: &mut MapBuilder, class: &str, lists: &[&Value]) -> Result<Properties> {
        let mut properties = self.defaults(builder, class, 0)?;
        for list in lists {
            self.apply(builder, &mut properties, list, 0)?;
        }
        Ok(properties)
    }

    fn defaults(&self, builder: &mut MapBuilder, class: &str, depth: usize) -> Result<Properties> {
        let mut properties = Properties::new();
        for member in self.0.get(class).into_iter().flatten() {
            properties.insert(name_of(builder, member)?, self.value(builder, member, &member["value"], None, depth)?);
        }
        Ok(properties)
    }

    /// Tiled lists properties as `{name, type, value}`; before version 1.2 it wrote a plain object.
    fn apply(&self, builder: &mut MapBuilder, properties: &mut Properties, list: &Value, depth: usize) -> Result<()> {
        if let Some(plain) = list.as_object() {
            builder.json(plain)?;
            properties.extend(plain.clone());
        }
        for property in list.as_array().into_iter().flatten() {
            let earlier = properties.entry(name_of(builder, property)?).or_insert(Value::Null);
            *earlier = self.value(builder, property, &property["value"], Some(earlier.take()), depth)?;
        }
        Ok(())
    }

    /// A value of the type that `property` has. A class's value has only the members that differ from `earlier`'s.
    fn value(
        &self,
        builder: &mut MapBuilder,
        property: &Value,
        value: &Value,
        earlier: Option<Value>,
        depth: usize,
    ) -> Result<Value> {
        if depth > MAX_DEPTH {
            return Err(format!("its classes are nested more than {MAX_DEPTH} deep"));
        }
        Ok(match (property["type"].as_str(), value) {
            (Some("color"), Value::String(text)) => color(text).map(color_text).into(),
            (Some("list"), Value::Array(items)) => {
                let item = |item: &Value| {
                    builder.spend(PROPERTY_BYTES)?;
                    self.value(builder, item, &item["value"], None, depth + 1)
                };
                items.iter().map(item).collect::<Result<_>>()?
            }
            (Some("class"), Value::Object(changed)) => {
                // A project spells this key in another way than a map.
                let class = property["propertytype"].as_str().or(property["propertyType"].as_str()).unwrap_or_default();
                let mut members = match earlier {
                    Some(Value::Object(members)) => members,
                    _ => self.defaults(builder, class, depth + 1)?,
                };
                let declared = self.0.get(class).map_or(&[][..], Vec::as_slice);
                for (name, value) in changed {
                    builder.spend(name.len() + PROPERTY_BYTES + declared.len() / 8)?;
                    let member = declared.iter().find(|member| member["name"] == **name).unwrap_or(&Value::Null);
                    let earlier = members.entry(name).or_insert(Value::Null);
                    *earlier = self.value(builder, member, value, Some(earlier.take()), depth + 1)?;
                }
                self.apply(builder, &mut members, &property["members"], depth + 1)?;
                members.into()
            }
            _ => builder.json(value).map(|_| value.clone())?,
        })
    }
}

fn name_of(builder: &mut MapBuilder, property: &Value) -> Result<String> {
    let name = property["name"].as_str().unwrap_or_default();
    builder.spend(name.len() + PROPERTY_BYTES).map(|()| name.into())
}
