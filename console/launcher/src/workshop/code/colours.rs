//! The colours of source text. They follow each edit at once, and a long text is coloured again on another thread.

use super::buffer::{Buffer, Change};
use egui::{Color32, Context};
use sandpit_lsp::Style;
use sandpit_window::Job;
use sandpit_window::look::colour;
use std::ops::Range;

/// A text up to this long is coloured in a fraction of a frame.
const QUICK_BYTES: usize = 16 << 10;

/// In order, and not overlapping.
type Spans = Vec<(Range<usize>, Style)>;

#[derive(Default)]
pub struct Colours {
    spans: Spans,
    /// The revision that was last begun on.
    revision: u64,
    job: Option<Job<Spans>>,
}

pub fn colour_of(style: Option<Style>) -> Color32 {
    match style {
        None => colour::of_palette(6),
        Some(Style::Comment) => colour::HAZE,
        Some(Style::Keyword) => colour::ROSE,
        Some(Style::Constant) => colour::FLAME,
        Some(Style::Text) => colour::LIME,
        Some(Style::Endowment) => colour::SAND,
        Some(Style::Builtin) => colour::FOAM,
        Some(Style::Function) => colour::SKY,
    }
}

impl Colours {
    pub fn follow(&mut self, change: &Change) {
        self.spans.iter_mut().for_each(|(span, _)| *span = change.moved(span.start)..change.moved(span.end));
    }

    pub fn keep_up(&mut self, context: &Context, buffer: &Buffer) {
        if let Some(spans) = self.job.as_mut().and_then(|job| job.poll(context))
            && self.revision == buffer.revision
        {
            self.spans = spans;
        }
        self.job.take_if(|job| job.is_over());
        if self.job.is_some() || std::mem::replace(&mut self.revision, buffer.revision) == buffer.revision {
            return;
        }
        let text = buffer.text().clone();
        if text.len() <= QUICK_BYTES {
            self.spans = sandpit_lsp::highlight(&text);
        } else {
            self.job = Some(Job::start(move || sandpit_lsp::highlight(&text)));
            context.request_repaint();
        }
    }

    /// The style at an offset, and where it ends.
    pub fn at(&self, offset: usize) -> (Option<Style>, usize) {
        match self.spans.get(self.spans.partition_point(|(span, _)| span.end <= offset)) {
            Some((span, style)) if span.start <= offset => (Some(*style), span.end),
            Some((span, _)) => (None, span.start),
            None => (None, usize::MAX),
        }
    }

    pub fn is_code(&self, offset: usize) -> bool {
        !matches!(self.at(offset).0, Some(Style::Comment | Style::Text))
    }
}
