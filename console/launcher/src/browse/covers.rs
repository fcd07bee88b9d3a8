//! Fetches the covers that are on the screen, a few at a time, and keeps the ones that were seen last.

use crate::cartridge;
use egui::{Context, Rect, TextureHandle, Ui, vec2};
use image::RgbaImage;
use sandpit_cart::Hash;
use sandpit_shop::{Listing, Shop, Supplier};
use sandpit_window::Job;
use std::collections::HashMap;
use std::sync::Arc;

/// For each index, so that a slow host holds up no other's.
const MOST_FETCHING: usize = 4;
const MOST_KEPT: usize = 128;
const LARGEST: [u32; 2] = [640, 360];

pub struct Covers {
    shop: Shop,
    fetching: HashMap<Hash, (Arc<Supplier>, Job<Option<RgbaImage>>)>,
    /// With the frame in which each was last seen. A listing that has no cover to be had has `None`.
    kept: HashMap<Hash, (Option<TextureHandle>, u64)>,
}

impl Covers {
    pub fn new(shop: &Shop) -> Self {
        Self { shop: shop.clone(), fetching: HashMap::new(), kept: HashMap::new() }
    }

    /// Takes in the covers that have arrived.
    pub fn poll(&mut self, context: &Context) {
        self.fetching.retain(|&cart, (_, job)| {
            let image = job.poll(context).flatten();
            if job.is_over() {
                let texture = image.map(|image| cartridge::texture(context, &image, vec2(f32::MAX, f32::MAX)));
                self.kept.insert(cart, (texture, context.cumulative_frame_nr()));
            }
            !job.is_over()
        });
        while self.kept.len() > MOST_KEPT
            && let Some((&stalest, _)) = self.kept.iter().min_by_key(|(_, (_, seen))| *seen)
        {
            self.kept.remove(&stalest);
        }
    }

    pub fn paint(&mut self, ui: &Ui, supplier: &Arc<Supplier>, listing: &Arc<Listing>, rect: Rect) {
        let texture = match self.kept.get_mut(&listing.hash) {
            Some((texture, seen)) => {
                *seen = ui.ctx().cumulative_frame_nr();
                texture.clone()
            }
            None => {
                self.fetch(ui.ctx(), supplier, listing);
                None
            }
        };
        cartridge::paint_cover(ui, texture.as_ref(), &listing.package, listing.title(), rect);
    }

    fn fetch(&mut self, context: &Context, supplier: &Arc<Supplier>, listing: &Arc<Listing>) {
        let is_busy = self.fetching.values().filter(|(other, _)| other == supplier).count() >= MOST_FETCHING;
        if is_busy || self.fetching.contains_key(&listing.hash) {
            return;
        }
        let shop = self.shop.clone();
        let from = supplier.clone();
        let wanted = listing.clone();
        let job = Job::start_downloading(move || {
            Some(shrunk(cartridge::read_png(&shop.catalog().cover(&from, &wanted)?).ok()?))
        });
        self.fetching.insert(listing.hash, (supplier.clone(), job));
        context.request_repaint();
    }
}

fn shrunk(image: RgbaImage) -> RgbaImage {
    let (width, height) = image.dimensions();
    match width.div_ceil(LARGEST[0]).max(height.div_ceil(LARGEST[1])) {
        0 | 1 => image,
        times => image::imageops::thumbnail(&image, (width / times).max(1), (height / times).max(1)),
    }
}
