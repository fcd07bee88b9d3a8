//! The console's look: its own palette and pixel font, and widgets that a pad, a keyboard and a mouse can all work.
//! Whatever they write is translated, and told to a screen reader.
//!
//! A point is one pixel of the font. The window makes it a whole number of the display's pixels.

mod backdrop;
mod button;
mod drops;
mod focus;
mod font;
mod frames;
mod row;
pub mod speech;
mod text;

pub use backdrop::{backdrop, console_icon, logo};
pub use button::Button;
pub use drops::{invite_drop, set_takes_drops};
use egui::{Context, CornerRadius, FontId, Stroke, TextStyle, vec2};
pub(crate) use focus::{add_stop, after_the_rest, begin_screen, end_screen, move_focus, note_pad_in_use, note_touched};
pub use focus::{focusable, is_lit, key_event};
pub use font::{code_font, font, icon};
pub use frames::{card, columns, dialog, footer, last_page, meter, page, plate, scrolled, wide_page, within};
pub use row::Row;
pub(crate) use text::set_phrasebook;
pub use text::{brief, byte_count, caption, fitted, heading, paragraph, report, sentence_case, translated};

pub mod colour {
    //! The palette's colours, by what the menus use them for.

    use egui::Color32;

    pub const fn of_palette(index: usize) -> Color32 {
        let [red, green, blue, _] = sandpit_raster::PALETTE[index].channels();
        Color32::from_rgb(red, green, blue)
    }

    pub const NIGHT: Color32 = of_palette(0);
    pub const DUSK: Color32 = of_palette(1);
    pub const SLATE: Color32 = of_palette(2);
    pub const STONE: Color32 = of_palette(3);
    pub const HAZE: Color32 = of_palette(4);
    pub const MIST: Color32 = of_palette(5);
    pub const PAPER: Color32 = of_palette(7);
    pub const EMBER: Color32 = of_palette(8);
    pub const FLAME: Color32 = of_palette(9);
    pub const SAND: Color32 = of_palette(10);
    pub const SKY: Color32 = of_palette(12);
    pub const ROSE: Color32 = of_palette(14);
    pub const WINE: Color32 = of_palette(16);
    pub const LIME: Color32 = of_palette(23);
    pub const SEA: Color32 = of_palette(26);
    pub const FOAM: Color32 = of_palette(27);
    pub const SOIL: Color32 = of_palette(29);
    pub const CLAY: Color32 = of_palette(30);
    pub const DUNE: Color32 = of_palette(31);
}

pub(crate) fn install(context: &Context, has_other_fonts: bool) {
    if !has_other_fonts {
        // A build of the whole workspace has them even so.
        context.set_fonts(egui::FontDefinitions::empty());
    }
    context.add_glyph_rasterizer(font::rasterizer(has_other_fonts));
    context.set_theme(egui::Theme::Dark);
    context.options_mut(|options| {
        options.zoom_with_keyboard = false;
        options.tessellation_options.feathering = false;
    });
    context.global_style_mut(|style| {
        let styles = [TextStyle::Small, TextStyle::Body, TextStyle::Button, TextStyle::Heading];
        style.text_styles.extend(styles.map(|text_style| (text_style, font(1))));
        style.text_styles.insert(TextStyle::Monospace, FontId::monospace(7.0));
        // Nothing moves by itself, so that a menu at rest costs nothing.
        style.animation_time = 0.0;
        style.scroll_animation = egui::style::ScrollAnimation::none();
        style.visuals.text_cursor.blink = false;
        style.interaction.selectable_labels = false;
        style.interaction.interact_radius = 1.0;

        let spacing = &mut style.spacing;
        spacing.item_spacing = vec2(3.0, 2.0);
        spacing.interact_size = vec2(12.0, 12.0);
        spacing.menu_margin = 4.into();
        spacing.tooltip_width = 220.0;
        spacing.scroll = egui::style::ScrollStyle::solid();
        spacing.scroll.bar_width = 3.0;
        spacing.scroll.bar_inner_margin = 2.0;
        spacing.scroll.fade.strength = 0.0;

        let visuals = &mut style.visuals;
        visuals.window_fill = colour::DUSK;
        visuals.extreme_bg_color = colour::NIGHT;
        visuals.window_stroke = Stroke::new(1.0, colour::STONE);
        visuals.popup_shadow = egui::Shadow::NONE;
        visuals.menu_corner_radius = CornerRadius::ZERO;
        visuals.selection.bg_fill = colour::of_palette(25);
        visuals.selection.stroke = Stroke::new(1.0, colour::PAPER);
        visuals.text_cursor.stroke = Stroke::new(1.0, colour::SAND);
        let widgets = &mut visuals.widgets;
        for (widget, fill) in [
            (&mut widgets.noninteractive, colour::DUSK),
            (&mut widgets.inactive, colour::STONE),
            (&mut widgets.hovered, colour::HAZE),
            (&mut widgets.active, colour::SAND),
        ] {
            widget.bg_fill = fill;
            widget.fg_stroke.color = colour::PAPER;
            widget.corner_radius = CornerRadius::ZERO;
        }
    });
}
