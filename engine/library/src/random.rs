//! Seeded generators. Their state lies in the heap, so that rewinding a game rewinds its dice.

use crate::arguments::Argument;
use crate::arrays::{array, length_of_array};
use sandpit_vm::portable::Species;
use sandpit_vm::{Blob, Class, Cx, ErrorKind, FromValue, Opaque, Result, Text, Unpacked, Value};

static GENERATOR: Class = Class::writable("generator", "a generator");

pub(crate) const SPECIES: Species = Species {
    class: &GENERATOR,
    check: |_, generator, custody| {
        custody.claim(generator, generator.inner().as_blob().filter(|counter| counter.len() == 8)?, "a counter")
    },
};

/// SplitMix64, by Steele, Lea and Flood: a counter that goes up by this much, put through [`mix`].
const INCREMENT: u64 = 0x9e37_79b9_7f4a_7c15;

const STEPS_PER_SWAP: usize = 3;
const STEPS_PER_SWAP_THROUGH_A_VIEW: usize = 20;

pub(crate) fn mix(mut bits: u64) -> u64 {
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

#[derive(Clone, Copy)]
pub struct Generator<'v> {
    opaque: Opaque<'v>,
    counter: Blob<'v>,
}

impl<'v> FromValue<'v> for Generator<'v> {
    const WANTED: &'static str = GENERATOR.description;

    #[inline]
    fn from_value(_: &mut Cx<'v>, value: Value<'v>) -> Result<Option<Self>> {
        let Some(opaque) = value.as_opaque().filter(|opaque| opaque.is(&GENERATOR)) else { return Ok(None) };
        Ok(opaque.inner().as_blob().map(|counter| Self { opaque, counter }))
    }
}

impl<'v> Generator<'v> {
    #[inline]
    fn position(self, cx: &mut Cx<'v>) -> u64 {
        cx.blobs().get(self.counter).first_chunk().map_or(0, |bytes| u64::from_le_bytes(*bytes))
    }

    #[inline]
    fn move_to(self, cx: &mut Cx<'v>, position: u64) -> Result<()> {
        self.opaque.require_writable(cx)?;
        if let Some(bytes) = cx.blobs().get_mut(self.counter).first_chunk_mut() {
            *bytes = position.to_le_bytes();
        }
        Ok(())
    }

    /// Gives the counter, and moves it on past this many draws.
    #[inline]
    fn take(self, cx: &mut Cx<'v>, draws: u64) -> Result<Draws> {
        let position = self.position(cx);
        self.move_to(cx, position.wrapping_add(INCREMENT.wrapping_mul(draws)))?;
        Ok(Draws(position))
    }

    #[inline]
    fn share(self, cx: &mut Cx<'v>) -> Result<f64> {
        Ok(self.take(cx, 1)?.share())
    }
}

/// A generator's counter, out of the heap for a run of draws.
struct Draws(u64);

impl Draws {
    /// A number from 0 up to 1, in steps of 2⁻⁵³.
    #[inline]
    fn share(&mut self) -> f64 {
        self.0 = self.0.wrapping_add(INCREMENT);
        (mix(self.0) >> 11) as f64 / (1u64 << 53) as f64
    }

    /// An array's length fits in 32 bits, which convert more quickly.
    #[inline]
    fn index(&mut self, length: usize) -> usize {
        (self.share() * f64::from(length as u32)) as u32 as usize
    }
}

pub fn make<'v>(cx: &mut Cx<'v>, seed: u64) -> Result<Value<'v>> {
    let counter = Blob::new(cx, &seed.to_le_bytes())?;
    Ok(Opaque::new(cx, &GENERATOR, [0, 0], counter).into())
}

pub(crate) fn from_seed<'v>(cx: &mut Cx<'v>, seed: Value<'v>) -> Result<Value<'v>> {
    let seed = match seed.unpack() {
        Unpacked::Number(n) if n as i64 as f64 == n => n as i64 as u64,
        Unpacked::Number(n) if n.is_nan() => 0,
        Unpacked::Number(n) => n.to_bits(),
        Unpacked::Text(text) => {
            cx.charge(text.as_str().len())?;
            sandpit_format::fold(INCREMENT, text.as_str().as_bytes())
        }
        _ => {
            let raised = Argument("random.make", 0).wrong(cx, "a number or a text as its seed", seed);
            return Err(cx.with_help(raised, "`$random` is a generator that the console has seeded"));
        }
    };
    make(cx, seed)
}

pub fn random<'v>(cx: &mut Cx<'v>, this: Generator<'v>) -> Result<Value<'v>> {
    Ok(Value::float(this.share(cx)?))
}

pub fn whole<'v>(cx: &mut Cx<'v>, this: Generator<'v>, n: f64) -> Result<i64> {
    if !(n > 0.0 && n <= (1u64 << 53) as f64) {
        return Err(Argument("whole", 0).outside(cx, "a number above 0, and at most 2 ** 53", n));
    }
    Ok((this.share(cx)? * n) as i64)
}

pub fn between<'v>(cx: &mut Cx<'v>, this: Generator<'v>, low: f64, high: f64) -> Result<Option<f64>> {
    let chosen = low + (high - low) * this.share(cx)?;
    // Rounding can reach the top.
    Ok(crate::math::defined(if chosen == high { low } else { chosen }))
}

pub fn pick<'v>(cx: &mut Cx<'v>, this: Generator<'v>, items: Value<'v>) -> Result<Value<'v>> {
    let length = length_of_array(cx, Argument("pick", usize::MAX), items)?;
    let index = this.take(cx, 1)?.index(length);
    cx.get(items, index.into())
}

pub fn shuffle<'v>(cx: &mut Cx<'v>, this: Generator<'v>, items: Value<'v>) -> Result<Value<'v>> {
    let length = length_of_array(cx, Argument("shuffle", usize::MAX), items)?;
    let items = if items.is_stone() { array(cx, items, Value::NULL, Value::NULL)?.into() } else { items };
    let lasts = (1..length).rev();
    let shuffled = match items.as_array() {
        _ if length < 2 => Ok(()),
        Some(array) => {
            cx.charge(length * STEPS_PER_SWAP)?;
            let mut draws = this.take(cx, lasts.len() as u64)?;
            array.rearrange(cx, |values| lasts.for_each(|last| values.swap(last, draws.index(last + 1))))
        }
        None => {
            cx.charge(length * STEPS_PER_SWAP_THROUGH_A_VIEW)?;
            lasts.into_iter().try_for_each(|last| {
                let (last, chosen) = (last.into(), this.take(cx, 1)?.index(last + 1).into());
                let (a, b) = (cx.get(items, last)?, cx.get(items, chosen)?);
                cx.set(items, last, b)?;
                cx.set(items, chosen, a)
            })
        }
    };
    // A refused write blames what stands before the dot, which here is the generator. Raised anew, it blames nothing.
    shuffled.map(|()| items).or_else(|raised| cx.catch(raised).and_then(|reason| Err(cx.disrupt(reason))))
}

/// The counter as 16 hexadecimal digits, since a number would hold only 53 of its bits.
pub fn state<'v>(cx: &mut Cx<'v>, this: Generator<'v>) -> Result<Text<'v>> {
    let counter = this.position(cx);
    Text::new(cx, &format!("{counter:016x}"))
}

pub fn restore<'v>(cx: &mut Cx<'v>, this: Generator<'v>, state: Text<'v>) -> Result<()> {
    let digits = Some(state.as_str()).filter(|it| it.len() == 16 && !it.starts_with('+'));
    let Some(counter) = digits.and_then(|digits| u64::from_str_radix(digits, 16).ok()) else {
        return Err(cx.raise(ErrorKind::Type, "restore needs a text that a generator's `state` gave"));
    };
    this.move_to(cx, counter)
}
