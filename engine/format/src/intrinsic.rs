//! The built-ins that the interpreter and the native generator know by heart.
//!
//! One or both have a fast path for the usual arguments of each, and fall back on its binding for the rest. None is charged its
//! declared cost, so that the path taken never shows in the count of steps.

use crate::declarations::BuiltinId;

/// What rounding to decimals, or dividing fractions, costs beyond doing the same with whole numbers.
pub const FRACTION_STEPS: usize = 12;

macro_rules! intrinsics {
    ($($intrinsic:ident $owner:literal $name:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Intrinsic { $($intrinsic,)* }

        impl Intrinsic {
            pub fn of(builtin: BuiltinId) -> Option<Self> {
                let declaration = builtin.declaration()?;
                match (declaration.owners().next().unwrap_or_default(), declaration.member()) {
                    $(($owner, $name) => Some(Self::$intrinsic),)*
                    _ => None,
                }
            }
        }
    };
}

intrinsics! {
    Length "" "length",
    Floor "" "floor",
    Ceiling "" "ceiling",
    Abs "" "abs",
    Min "" "min",
    Max "" "max",
    Sqrt "math" "sqrt",
    IsNull "" "is_null",
    IsNumber "" "is_number",
    IsText "" "is_text",
    IsArray "" "is_array",
    IsObject "" "is_object",
    IsFunction "" "is_function",
    IsBuiltIn "engine" "is_built_in",
    Round "" "round",
    Trunc "" "trunc",
    Whole "" "whole",
    Sign "" "sign",
    Clamp "" "clamp",
    Modulo "" "modulo",
    Codepoint "" "codepoint",
}
