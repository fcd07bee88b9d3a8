//! Which of the system's ways of drawing to use. One may open well and then be unable to draw, so each has a few chances.

use wgpu::{Backend, Backends};

/// A backend is given up after this many devices in a row that did not last.
const CHANCES: u32 = 3;
/// A device that has shown this many frames works, and was lost for some other reason.
const PROOF_FRAMES: u32 = 30;
/// A card that is being reset is away for a while. The window asks for it ten times a second or more.
const ASKS_FOR_A_CARD: u32 = 600;

pub(super) struct Choice {
    pub left: Backends,
    failures: u32,
    frames: u32,
    has_worked: bool,
    asks: u32,
    /// What each backend that was given up said last.
    causes: Vec<String>,
}

impl Choice {
    pub fn among(backends: Backends) -> Self {
        Self { left: backends, failures: 0, frames: 0, has_worked: false, asks: 0, causes: Vec::new() }
    }

    /// OpenGL is slow even to ask about, so it comes only when nothing better is left.
    pub fn best(&self) -> Backends {
        if self.left.intersects(Backends::PRIMARY) { self.left & Backends::PRIMARY } else { self.left }
    }

    pub fn note_frame(&mut self) {
        self.frames = self.frames.saturating_add(1);
        self.has_worked |= self.frames >= PROOF_FRAMES;
        self.asks = 0;
    }

    pub fn note_loss(&mut self, backend: Backend, cause: &str) {
        self.failures = if std::mem::take(&mut self.frames) < PROOF_FRAMES { self.failures + 1 } else { 0 };
        if self.failures == CHANCES {
            self.give_up(backend.into(), &format!("{backend} cannot draw: {cause}"));
        }
    }

    pub fn note_none_opens(&mut self, cause: &str) {
        self.asks += 1;
        if self.asks == ASKS_FOR_A_CARD || !self.has_worked {
            self.give_up(self.left, cause);
        }
    }

    pub fn give_up(&mut self, backends: Backends, cause: &str) {
        self.left -= backends;
        self.failures = 0;
        self.causes.push(cause.split_whitespace().collect::<Vec<_>>().join(" "));
    }

    pub fn causes(&self) -> String {
        self.causes.join("; ")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_backend_that_never_draws_gives_way_and_one_that_is_only_lost_does_not() {
        let mut choice = Choice::among(Backends::DX12 | Backends::VULKAN | Backends::GL);
        (0..CHANCES).for_each(|_| choice.note_loss(Backend::Dx12, "no swap\n chain"));
        assert_eq!(choice.best(), Backends::VULKAN);
        for _ in 0..10 {
            (0..PROOF_FRAMES).for_each(|_| choice.note_frame());
            choice.note_loss(Backend::Vulkan, "the card was reset");
        }
        assert_eq!(choice.best(), Backends::VULKAN);
        (0..CHANCES).for_each(|_| choice.note_loss(Backend::Vulkan, "out of memory"));
        assert_eq!(choice.best(), Backends::GL);
        assert_eq!(choice.causes(), "dx12 cannot draw: no swap chain; vulkan cannot draw: out of memory");
    }
}
